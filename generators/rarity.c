#include "generators/rarity.h"

#include <stdlib.h>

#include "model/situation.h"

/* Of a run under emulation, roughly, in average operations. */
static double cost_of(const struct program *program)
{
	static const uint8_t extra[OP_KINDS] = {
		[OP_OPEN] = 3,	[OP_FORK] = 25,	    [OP_THREAD] = 12, [OP_EXEC] = 40,
		[OP_JOIN] = 20, [OP_HOTPLUG] = 200, [OP_COLD] = 40,   [OP_REPLUG] = 200,
	};
	unsigned cost = 70;

	for_each(op, program)
		cost += 1 + extra[op->kind];
	return cost;
}

/* Each once. */
static struct situations foresee(const struct features *features, const struct program *program)
{
	uint64_t is_listed[BIT(RARITY_BITS) / 64] = { 0 };
	struct situations situations = { 0 };
	size_t kept = 0;

	situations_predict(features, program, &situations);
	for_each(situation, &situations) {
		uint32_t place = *situation >> (32 - RARITY_BITS);

		if (!(is_listed[place / 64] & BIT(place % 64)))
			situations.items[kept++] = place;
		is_listed[place / 64] |= BIT(place % 64);
	}
	situations.count = kept;
	return situations;
}

size_t rarity_choose(struct rarity *rarity, const struct features *features,
		     const struct program *candidates, size_t count)
{
	AUTO_FREE struct situations best = { 0 };
	double best_worth = -1;
	size_t chosen = 0;

	for (size_t i = 0; i < count; i++) {
		struct situations situations = foresee(features, &candidates[i]);
		double worth = 0;

		for_each(place, &situations)
			worth += 1 / (1.0 + rarity->times_chosen[*place]);
		worth /= cost_of(&candidates[i]);
		if (worth <= best_worth) {
			free(situations.items);
			continue;
		}
		free(best.items);
		best = situations;
		best_worth = worth;
		chosen = i;
	}
	for_each(place, &best)
		rarity->times_chosen[*place]++;
	return chosen;
}
