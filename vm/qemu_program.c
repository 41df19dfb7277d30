#include "vm/qemu_program.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "vm/initramfs.h"

char *qemu_program(const char *choice, const struct arch *arch)
{
	return choice && folder_exists(choice) ? format("%s/%s", choice, arch->qemu)
					       : format("%s", choice ?: arch->qemu);
}

bool qemu_add_version(const char *choice, const struct arch *arch, struct text *out)
{
	AUTO_FREE char *program = qemu_program(choice, arch);
	AUTO(command) command = { .arguments = (const char *[]){ program, "--version", NULL },
				  .time_limit = 30 * SECOND,
				  .outlasts_interrupt = true };
	struct error ignored;
	bool has_run = command_run(&command, &ignored) && command.status == 0;

	text_add(out, "%s", text_string(&command.output));
	return has_run;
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
