/*
 * Finds the few items of a long list that a failure needs. Each item is under some suspicion. A
 * run leaves out those that promise most for the least, and a miss makes them more suspect, by
 * less if the failure is flaky. So no run is spent on proving that a candidate does not fail.
 */
#pragma once

#include "replay/reproduce/attempt.h"

enum {
	SIFT_GROUPINGS = 3
};

struct sift_item {
	double suspicion;		/* it is not needed with the chance exp(-suspicion) */
	double cost;			/* of running it */
	uint32_t group[SIFT_GROUPINGS]; /* items that share a number tend to go together */
};

struct sifting {
	struct sift_item *items;
	size_t count;
	size_t goal;		       /* it ends when no more are kept */
	double run_cost, showing_cost; /* on top of the items' */
	struct rate rate;
	unsigned jobs;

	/* Optional. Adds to the kept items those that they cannot do without. */
	void (*complete)(void *context, bool *kept);
	/* Runs the kept items once. Called on several threads, each with its own `job`. */
	struct attempt (*attempt)(void *context, unsigned job, const bool *kept);
	/* Takes evidence back, one call at a time. `kept` is NULL unless it is the best so far. */
	void (*settle)(void *context, void *evidence, const bool *kept);
	void *context;
};

enum sift_end {
	SIFT_REACHED_GOAL,
	SIFT_STALLED,
	SIFT_GAVE_UP,
};

enum sift_end sift(const struct sifting *how);
