/*
 * Crashes that have their finding, and keep coming. Each costs a guest, and a hang many seconds.
 * While they have had more than their share of the time, programs end before they would cause one
 * again. It reads no clock and takes no lock.
 */
#pragma once

#include "program/program.h"

enum {
	HAZARD_PERCENT = 20
};

struct hazard {
	char *title;
	struct program pattern; /* the finding's minimized program */
	uint64_t time_lost;
};

/* All zeroes is none. */
struct hazards {
	struct hazard *items;
	size_t count, capacity;
};

struct hazard *hazards_find(const struct hazards *hazards, const char *title);
void hazards_add(struct hazards *hazards, const char *title, const struct program *pattern);
/* How many of a program's operations to run, when all jobs together have spent `work_time`. */
size_t hazards_safe_length(const struct hazards *hazards, const struct program *program,
			   uint64_t work_time);
void hazards_free(struct hazards *hazards);
