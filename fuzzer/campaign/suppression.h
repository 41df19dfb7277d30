/*
 * Crashes that have their finding, and keep coming. Each costs a guest, and a hang many seconds.
 * While they have had more than their share of the time, programs end before they would cause one
 * again. It reads no clock and takes no lock.
 */
#pragma once

#include "program/program.h"

enum {
	SUPPRESSION_PERCENT = 20
};

struct suppression {
	char *title;
	struct program pattern; /* the finding's minimized program */
	uint64_t time_lost;
};

/* All zeroes is none. */
struct suppressions {
	struct suppression *items;
	size_t count, capacity;
};

struct suppression *suppressions_find(const struct suppressions *suppressions, const char *title);
void suppressions_add(struct suppressions *suppressions, const char *title,
		      const struct program *pattern);
/* How many of a program's operations to run, when all jobs together have spent `work_time`. */
size_t suppressions_safe_length(const struct suppressions *suppressions,
				const struct program *program, uint64_t work_time);
void suppressions_free(struct suppressions *suppressions);
