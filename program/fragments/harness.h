/* What only reproducers need. */
#pragma once

#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "program/fragments/machine.h"

#define CLOSED_FD 999 /* not an open descriptor */

#define SHARED_FD 900

/* Where every image of this program maps the variables that breakpoints watch. */
#define WATCHED_PAGE ((void *)0x10000000)

#define TRACEPOINT_ID(name) number_in("/sys/kernel/tracing/events/" name "/id")

#define PMU_TYPE(name) number_in("/sys/bus/event_source/devices/" name "/type")

static inline void time_out(int number)
{
	errx(4, "cannot tell: timed out (signal %d)", number);
}

/* For a time that differs from try to try. */
static inline void dawdle(long most_microseconds)
{
	long start = now(CLOCK_MONOTONIC);

	while (now(CLOCK_MONOTONIC) - start < start % 1009 * most_microseconds)
		;
}

/* The child dies with its parent. */
static inline pid_t start_child(void (*body)(void))
{
	pid_t parent = getpid(), pid = fork();

	if (pid == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
		body();
	if (pid == 0)
		_exit(0);
	return pid;
}

static inline pid_t start_process(void (*body)(void))
{
	pid_t pid = fork();

	if (pid == 0)
		body(); /* never returns */
	return pid;
}

/* Runs `body` in a process group that does not outlive it. Returns 0, 1 or 4. */
static inline int supervise(void (*body)(void), unsigned seconds, int if_killed)
{
	int status = -1;
	pid_t pid;

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if ((pid = fork()) < 0)
		return 4;
	if (pid == 0) {
		setpgid(0, 0);
		prctl(PR_SET_CHILD_SUBREAPER, 1);
		alarm(seconds);
		body();
		_exit(0);
	}
	waitpid(pid, &status, 0);
	kill(-pid, SIGKILL);
	while (wait(NULL) > 0)
		;
	if (WIFSIGNALED(status))
		return psignal(WTERMSIG(status), "the first task was killed"), if_killed;
	return WIFEXITED(status) && WEXITSTATUS(status) <= 1 ? WEXITSTATUS(status) : 4;
}

/* What the descriptor will be after an exec. */
static inline int across_exec(int fd)
{
	return fcntl(fd, F_GETFD) & FD_CLOEXEC ? CLOSED_FD : fd;
}

/* Makes and opens a cgroup, and tries it with an event that never runs. */
static inline int make_cgroup(const char *path)
{
	struct perf_event_attr trial = { .type = PERF_TYPE_SOFTWARE, .disabled = 1 };
	int fd = mkdir(path, 0755) && errno != EEXIST ? -1 : open(path, O_RDONLY);

	if (close((int)syscall(SYS_perf_event_open, &trial, fd, 0, -1, PERF_FLAG_PID_CGROUP)))
		errx(4, "cannot tell: needs root, and cgroup2 with perf_event at /sys/fs/cgroup");
	return fd;
}

/* Oopses, warnings, stalls and the checkers' reports so far; -1 if the log cannot be read. */
static inline int count_kernel_reports(void)
{
	static const char *signs[] = { ";WARNING: ", ";BUG: ",	    " BUG: ",	  " [#",
				       ";UBSAN: ",   ";INFO: task", "rcu: INFO: " };
	static int log, reports;
	char line[8192];
	long size;

	log = log ?: open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	while ((size = read(log, line, sizeof(line))) > 0 || errno == EPIPE)
		for (size_t i = 0; size > 0 && i < sizeof(signs) / sizeof(*signs); i++)
			reports += memmem(line, (size_t)size, signs[i], strlen(signs[i])) != NULL;
	return log < 0 ? -1 : reports;
}
