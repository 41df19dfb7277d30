#include "fuzzer/cli/version.h"

#include <archive.h>
#include <jansson.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/process.h"
#include "program/trace.h"
#include "vm/boot.h"
#include "vm/initramfs.h"

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

static void print_tool(const char *label, const char *tool, FILE *out)
{
	const char *arguments[] = { tool, "--version", NULL };
	AUTO(command) command = { .arguments = arguments, .time_limit = 30 * SECOND };
	struct error ignored;

	fprintf(out, "  %-10s", label);
	if (!command_exists(tool)) {
		fprintf(out, "%s is not in PATH\n", tool);
	} else if (!command_run(&command, &ignored) || command.status != 0) {
		fprintf(out, "%s --version fails\n", tool);
	} else {
		const char *output = text_string(&command.output);

		fprintf(out, "%.*s\n", (int)strcspn(output, "\n"), output);
	}
}

static void print_guests(const struct arch *arch, FILE *out)
{
	fprintf(out, "%s guests: ", arch->name);
	if (!initramfs_has_executor(arch)) {
		fputs("not built in\n", out);
		return;
	}
	fputs(guests_use_kvm(arch) ? "KVM\n" : "emulated\n", out);
	print_tool("QEMU:", arch->qemu, out);
	print_tool("compiler:", arch_compiler(arch), out);
}

void version_print(const char *revision, FILE *out)
{
	struct error never;
	const struct arch *native = arch_named(NULL, &never);
	struct utsname host;

	fprintf(out, "perfidy %s (program format %d, trace format %d)\n", PERFIDY_VERSION,
		PROGRAM_VERSION, TRACE_VERSION);
	fprintf(out, "commit: %s\nbuilt with: %s\nlibraries: %s, jansson %s\n", revision, COMPILER,
		archive_version_string(), jansson_version_str());
	if (uname(&host) == 0)
		fprintf(out, "host: %s %s %s\n", host.sysname, host.release, host.machine);
	print_guests(native, out);
	print_guests(arch_other_than(native), out);
}
