/* Runs a recent race again, held at the place that was tried least, against its rarest rival. */
#pragma once

#include "fuzzer/feedback/focus.h"
#include "generators/areas.h"
#include "program/schedule.h"

enum {
	RECENT_RACES = 128,
	PAIR_BITS = 16,
};

/* All zeroes is a new one. */
struct schedules {
	struct recent_race {
		struct program program;
		struct holds places;
		uint64_t cost;
	} recent[RECENT_RACES];
	const struct focus *focus; /* if there is one, races are held only inside it */
	size_t races, runs;
	uint32_t times_tried[1 << PAIR_BITS];
};

void schedules_learn(struct schedules *schedules, const struct program *program,
		     const struct trace *trace, uint64_t cost);
/* False while no race has passed a place. */
bool schedules_choose(struct schedules *schedules, const struct features *features,
		      const struct areas *areas, struct program *next);
void schedules_free(struct schedules *schedules);
