#include "vm/qemu_program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/guard.h"
#include "base/process.h"
#include "vm/cache.h"
#include "vm/initramfs.h"
#include "vm/kvm.h"

#define FIRST_PARALLEL_QEMU "8.1"

EMBED(newer_qemu_script, "scripts/newer-qemu.sh");

static char *qemu_program(const char *choice, const struct arch *arch)
{
	return choice && folder_exists(choice) ? format("%s/%s", choice, arch->qemu)
					       : format("%s", choice ?: arch->qemu);
}

static void take_program(struct emulator *emulator, const char *choice, const struct arch *arch)
{
	char *program = qemu_program(choice, arch);
	AUTO(command) command = { .arguments = (const char *[]){ program, "--version", NULL },
				  .time_limit = 30 * SECOND,
				  .outlasts_interrupt = true };
	struct error ignored;
	bool has_run = command_run(&command, &ignored) && command.status == 0;

	free(emulator->program);
	free(emulator->version);
	emulator->program = program;
	emulator->version = has_run ? format("%s", text_string(&command.output)) : NULL;
}

/* An earlier one may not even boot with a thread for each CPU. A later one is tested as it does.
 */
static bool is_too_old(const struct emulator *emulator)
{
	const char *number = strstr(emulator->version ?: "", " version ");

	return number && strverscmp(number, " version " FIRST_PARALLEL_QEMU) < 0;
}

static void fetch_newer(struct emulator *emulator, const struct arch *arch)
{
	struct error ignored;
	AUTO_FREE char *folder = cache_fetch(newer_qemu_script, NULL, NULL, "", &ignored);

	if (!folder)
		return;
	take_program(emulator, folder, arch);
	/* A library that it needs may have been removed since. */
	if (!emulator->version)
		take_program(emulator, NULL, arch);
}

static void choose_threads(struct emulator *emulator, bool may_fetch, const struct arch *arch)
{
	static atomic_bool is_said;

	if (strcmp(getenv("PERFIDY_ACCEL") ?: "", SERIAL_ACCEL) == 0)
		return;

	bool emulates = !kvm_is_usable(arch);
	if (emulates && may_fetch && is_too_old(emulator))
		fetch_newer(emulator, arch);
	emulator->is_parallel = !is_too_old(emulator);
	if (emulates && !emulator->is_parallel)
		notice_once(
			&is_said,
			"emulated CPUs take turns, which hides many races (PERFIDY_ACCEL=" SERIAL_ACCEL
			" accepts that), since QEMU is older than " FIRST_PARALLEL_QEMU);
}

struct emulator *emulator_for(const char *choice, const struct arch *arch)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static VECTOR(struct asked {
		char *program;
		struct emulator *emulator;
	}) asked;
	AUTO_FREE char *program = qemu_program(choice, arch);

	guard(&lock);
	for_each(earlier, &asked)
		if (strcmp(earlier->program, program) == 0)
			return earlier->emulator;

	struct emulator *emulator = allocate(sizeof(*emulator));
	take_program(emulator, choice, arch);
	choose_threads(emulator, !choice, arch);
	*vector_add(&asked) = (struct asked){ format("%s", program), emulator };
	return emulator;
}

bool qemu_can_start(const char *choice, const struct arch *arch, struct error *error)
{
	if (!executor_for(arch).size)
		return no_target(error,
				 "this perfidy was built without the %s executor: rebuild it with "
				 "`make ARCH=%s`",
				 arch->name, arch->name);
	if (!choice)
		return command_exists(arch->qemu) ||
		       no_target(error,
				 "QEMU is missing: %s is not in PATH; install the package %s",
				 arch->qemu, arch->qemu_package);

	AUTO_FREE char *program = qemu_program(choice, arch);

	return access(program, X_OK) == 0 ||
	       bad_input(error, "--qemu: cannot run %s: %s", program, strerror(errno));
}
