/* What one program is about. Leaving most features out lets the rest meet often. */
#pragma once

#include "base/random.h"
#include "generators/themes.h"

struct profile {
	unsigned habits[HABITS];
	unsigned changes[OP_KINDS], sources[SOURCES]; /* weights */
	uint64_t aux_users; /* the sources that join an AUX event, to sample or pause it */
	unsigned first_events, most_events;
	unsigned looks; /* the percentage of steps that end with an observation */
	size_t length;	/* of the steps, in operations */
	bool tries_novelties;
	bool prevents_swaps;
	const struct catalog *hardware[2]; /* the events to choose from */
};

struct profile profile_draw(struct random *random, const struct features *features,
			    const struct areas *areas);
const struct catalog *hardware_draw(struct random *random, const struct features *features);
/* One of `sources`, the cheap and exact ones most often. */
enum source source_draw(struct random *random, uint64_t sources);
