/* Makes programs. */
#pragma once

#include "base/random.h"
#include "generators/areas.h"

/* The same arguments give the same program. Pure, and safe in any thread. */
struct program generate(const struct features *features, const struct areas *areas, uint64_t seed,
			uint64_t number);

/* The program as far as its held race, which meets another rival there. Empty if none is at hand.
 */
struct program generate_rematch(const struct features *features, const struct areas *areas,
				const struct program *earlier, const struct op *hold,
				struct random *random);

struct draft;
void take_step(struct draft *draft); /* changes, work and a look */
