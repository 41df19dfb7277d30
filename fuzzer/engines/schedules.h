/* Runs a recent race again, held at the place that has met its kind of rival least often. */
#pragma once

#include "program/schedule.h"

enum {
	RECENT_RACES = 128,
	PAIR_BITS = 16,
};

/* All zeroes is a new one. */
struct schedules {
	struct recent_race {
		struct program program;
		struct holds untried;
		uint64_t cost;
	} recent[RECENT_RACES];
	size_t races;
	uint32_t times_tried[1 << PAIR_BITS];
};

void schedules_learn(struct schedules *schedules, const struct program *program,
		     const struct trace *trace, uint64_t cost);
bool schedules_choose(struct schedules *schedules,
		      struct program *next); /* false if none is left */
void schedules_free(struct schedules *schedules);
