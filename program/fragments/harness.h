/* What only reproducers need. */
#pragma once

#include <err.h>

#include "program/fragments/machine.h"

#define CLOSED_FD 999 /* not an open descriptor */

#define SHARED_FD 900

#define TRACEPOINT_ID(name) number_in("/sys/kernel/tracing/events/" name "/id")

#define PMU_TYPE(name) number_in("/sys/bus/event_source/devices/" name "/type")

#define HAS_OOPSED_OR_WARNED (number_in("/proc/sys/kernel/tainted") & (1 << 7 | 1 << 9))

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

/* Whether the kernel has logged an oops, a warning or a stall since the last call. */
static inline int has_report(int kmsg)
{
	char line[8200], found = 0;

	while (read(kmsg, memset(line, 0, sizeof(line)), sizeof(line) - 1) > 0 || errno == EPIPE)
		found |= strstr(line, ";WARNING: ") || strstr(line, ";BUG: ") ||
			 strstr(line, " BUG: ") || strstr(line, " [#") ||
			 strstr(line, ";UBSAN: ") || strstr(line, ";INFO: t") ||
			 strstr(line, "rcu: INFO: ") || strstr(line, "LOCKUP") ||
			 strstr(line, "MSR access") || strstr(line, ";Uhhuh");
	return found;
}
