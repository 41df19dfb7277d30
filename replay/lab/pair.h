/* Runs one program on both kernels of a lab. */
#pragma once

#include "replay/lab/compare.h"
#include "replay/lab/lab.h"

enum side {
	SIDE_FIRST,
	SIDE_OTHER,
	SIDES,
};

struct pair {
	struct run runs[SIDES];
	struct contrast contrast; /* the runs agree unless both were traced */
};

static inline struct session *lab_side(const struct lab *lab, enum side side)
{
	return side == SIDE_FIRST ? lab->session : lab->other;
}

/* The two guests work at the same time. A run that failed sets the lab's error. */
struct pair pair_run(struct lab *lab, const struct program *program);
void pair_free(struct pair *pair);
/* Of runs that differ. */
struct sighting sighting_of_pair(const struct lab *lab, const struct program *program,
				 const struct pair *pair);

/* How many of up to `runs` runs show the very same difference. It stops at one that does not. */
struct rate pair_repeat(struct lab *lab, const struct sighting *sighting, unsigned runs);
