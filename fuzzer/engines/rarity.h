/*
 * Writing a program takes a hundredth of the time that running it does. So several are written, and
 * the one runs whose model states and claims have come up least.
 */
#pragma once

#include "program/program.h"

enum {
	RARITY_BITS = 16
};

/* All zeroes is a new one. */
struct rarity {
	uint32_t times_chosen[1 << RARITY_BITS];
};

/* Returns the index of the best of the candidates, and counts its states. */
size_t rarity_choose(struct rarity *rarity, const struct features *features,
		     const struct program *candidates, size_t count);
