/*
 * Measures the time that a process had the chance to use: while it ran, or slept of its own accord.
 * Time for which the host starved it, stopped it or was itself suspended does not count.
 */
#pragma once

#include <sys/types.h>

#include "base/util.h"

struct stopwatch {
	pid_t process;
	uint64_t elapsed;
	uint64_t sampled_at, cpu_time;
	uint64_t stretch_start, elapsed_before_stretch;
	uint64_t paused_at; /* the end of the last long stretch that it may mostly have sat out */
};

struct stopwatch stopwatch_new(pid_t process);
/* The time so far. Cheap; while waiting, call it at least twenty times a second. */
uint64_t stopwatch_read(struct stopwatch *watch);
/* Whether the process may just have seen its clocks jump by seconds. */
bool stopwatch_was_just_paused(struct stopwatch *watch);
