#include "fuzzer/cli/version.h"

#include <archive.h>
#include <jansson.h>
#include <stdio.h>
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

static void print_tool(const char *label, const char *tool)
{
	const char *arguments[] = { tool, "--version", NULL };
	AUTO(command) command = { .arguments = arguments, .time_limit = 30 * SECOND };
	struct error ignored;

	printf("  %-10s", label);
	if (!command_exists(tool)) {
		printf("%s is not in PATH\n", tool);
	} else if (!command_run(&command, &ignored) || command.status != 0) {
		printf("%s --version fails\n", tool);
	} else {
		const char *output = text_string(&command.output);

		printf("%.*s\n", (int)strcspn(output, "\n"), output);
	}
}

static void print_guests(const struct arch *arch)
{
	printf("%s guests: ", arch->name);
	if (!executor_for(arch).size) {
		puts("not built in");
		return;
	}
	puts(guests_use_kvm(arch) ? "KVM" : "emulated");
	print_tool("QEMU:", arch->qemu);
	print_tool("compiler:", arch_compiler(arch));
}

void version_print(const char *revision)
{
	struct error never;
	const struct arch *native = arch_named(NULL, &never);
	struct utsname host;

	printf("perfidy %s (program format %d, trace format %d)\n", PERFIDY_VERSION,
	       PROGRAM_VERSION, TRACE_VERSION);
	printf("commit: %s\nbuilt with: %s\nlibraries: %s, jansson %s\n", revision, COMPILER,
	       archive_version_string(), jansson_version_str());
	if (uname(&host) == 0)
		printf("host: %s %s %s\n", host.sysname, host.release, host.machine);
	print_guests(native);
	print_guests(arch_other_than(native));
}
