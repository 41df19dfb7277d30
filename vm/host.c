#include "vm/host.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "program/link.h"
#include "vm/initramfs.h"

#define TIME_TO_THINK (5 * SECOND)

/* Another executor would only add to them. */
static atomic_bool tasks_are_left;

static bool is_allowed(struct error *error)
{
	return !getenv(FORBID_HOST_VARIABLE) ||
	       bad_input(error, "--host is forbidden here: " FORBID_HOST_VARIABLE " is set");
}

bool host_ask(struct error *error)
{
	if (!is_allowed(error))
		return false;
	fputs("perfidy: WARNING: --host tests this machine's own kernel. A kernel bug may crash the\n"
	      "machine, or damage its data.\n",
	      stderr);
	if (!isatty(STDERR_FILENO))
		return true;
	fprintf(stderr, "It starts in %d s; Ctrl-C stops it.\n", (int)(TIME_TO_THINK / SECOND));
	for (uint64_t start = clock_now(); !interrupted() && clock_now() - start < TIME_TO_THINK;)
		clock_sleep(20 * MILLISECOND);
	return !interrupted() || no_target(error, "interrupted");
}

/* The image is no file of the machine's: nothing is left of it, and its uprobes are its own. */
struct process *host_launch(int console_input, int console_output, int link, struct error *error)
{
	if (!is_allowed(error))
		return NULL;
	if (tasks_are_left) {
		error_set(error, STATUS_NO_TARGET,
			  "a program's tasks cannot be killed: the machine needs a reboot");
		return NULL;
	}

	struct mapping executor = executor_for(arch_named(NULL, error));
	AUTO_CLOSE int image = memfd_create("perfidy-executor", MFD_CLOEXEC);
	const int files[] = { console_input, console_output, console_output, [LINK_HOST_FD] = link,
			      image };
	AUTO_FREE char *path = format("/proc/self/fd/%d", LINK_HOST_FD + 1);
	const char *arguments[] = { path, LINK_HOST_ARGUMENT, NULL };

	if (image >= 0 && write_all(image, executor.bytes, executor.size))
		return process_start(arguments, files, ARRAY_SIZE(files), error);
	error_set(error, STATUS_NO_TARGET, "cannot unpack the executor: %s", strerror(errno));
	return NULL;
}

void host_dismiss(const struct process *executor, int *console_input)
{
	uint64_t start = clock_now();
	int status;

	close(*console_input);
	*console_input = -1;
	do
		status = process_wait(executor);
	while (status == PROCESS_TIMED_OUT && clock_now() - start < 2 * LINK_CLEARING_TIME);
	if (status == LINK_TASKS_ARE_LEFT)
		tasks_are_left = true;
}
