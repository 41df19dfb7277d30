/* Makes programs. */
#pragma once

#include "generators/areas.h"

/* The same arguments give the same program. Pure, and safe in any thread. */
struct program generate(const struct features *features, const struct areas *areas, uint64_t seed,
			uint64_t number);

struct draft;
void take_step(struct draft *draft); /* changes, work and a look */
