#include "executor/exec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "executor/boot.h"
#include "executor/cgroups.h"

#define POLL_MILLISECONDS 50

void exec_store_file(const struct text *request, struct text *complaint)
{
	struct link_file file;
	struct error ignored;

	if (request->length < sizeof(file))
		give_up("a file request is cut short");
	memcpy(&file, request->data, sizeof(file));
	file.path[sizeof(file.path) - 1] = '\0';

	char *slash = strrchr(file.path, '/');
	if (file.offset == 0 && slash) {
		unlink(file.path);
		*slash = '\0';
		folder_create(file.path, &ignored); /* open() reports a failure */
		*slash = '/';
	}

	size_t size = request->length - sizeof(file);
	AUTO_CLOSE int fd = open(file.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0755);
	errno = fd < 0 ? errno : ENOSPC; /* the cause of a short write */
	if (fd < 0 ||
	    pwrite(fd, request->data + sizeof(file), size, (off_t)file.offset) != (ssize_t)size)
		text_add(complaint, "cannot write %s in the guest: %s", file.path, strerror(errno));
}

/* The binary must not inherit what the runner has made of PID 1's signals and affinity. */
static void restore_defaults(void)
{
	cpu_set_t all;
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	memset(&all, 0xff, sizeof(all));
	sched_setaffinity(0, sizeof(all), &all);
}

static _Noreturn void become_binary(char **arguments, int output, int errors)
{
	static char *const environment[] = { "HOME=/tmp", "PATH=/usr/local/bin:/bin:/sbin",
					     "LD_LIBRARY_PATH=/lib", LINK_GUEST_VARIABLE "=1",
					     NULL };

	setsid();
	restore_defaults();
	dup2(output, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	if (chdir("/tmp") == 0)
		execve(arguments[0], arguments, environment);
	dprintf(STDERR_FILENO, "cannot execute %s: %s\n", arguments[0], strerror(errno));
	_exit(126);
}

static void forward(void *send, int pipe, const char *block, size_t size)
{
	(*(sender **)send)(pipe ? LINK_ERRORS : LINK_OUTPUT, block, size);
}

static int supervise(pid_t child, struct pollfd pipes[2], uint64_t time_limit, sender *send)
{
	uint64_t start = clock_now();

	for (;;) {
		pid_t ended;
		int status;

		/* Orphans come to PID 1 as well. */
		while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
			if (ended == child)
				return process_status(status);
		if (time_limit && clock_now() - start > time_limit)
			return PROCESS_TIMED_OUT;
		pipes_read(pipes, POLL_MILLISECONDS, forward, (void *)&send);
	}
}

static void end_all_other_processes(void)
{
	do
		kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0 || errno == EINTR);
}

void exec_run(const struct text *request, sender *send, struct text *reply)
{
	AUTO_FREE VECTOR(char *) arguments = { 0 };
	int output[2], errors[2];
	uint64_t time_limit;

	if (request->length <= sizeof(time_limit))
		give_up("an exec request is cut short");
	memcpy(&time_limit, request->data, sizeof(time_limit));
	for (size_t at = sizeof(time_limit); at < request->length;
	     at += strlen(request->data + at) + 1)
		*vector_add(&arguments) = request->data + at;
	*vector_add(&arguments) = NULL;

	if (pipe2(output, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0)
		give_up("cannot create a pipe: %s", strerror(errno));

	pid_t child = fork();
	if (child < 0)
		give_up("cannot fork: %s", strerror(errno));
	if (child == 0)
		become_binary(arguments.items, output[1], errors[1]);
	close(output[1]);
	close(errors[1]);

	struct pollfd pipes[] = { { output[0], POLLIN, 0 }, { errors[0], POLLIN, 0 } };
	int status = supervise(child, pipes, time_limit, send);
	end_all_other_processes();
	/* A reproducer cannot remove one that holds ours, and the next would inherit its clock. */
	cgroups_renew();
	while (pipes_read(pipes, 0, forward, (void *)&send))
		continue;
	close(output[0]);
	close(errors[0]);
	text_add_bytes(reply, &status, sizeof(status));
}
