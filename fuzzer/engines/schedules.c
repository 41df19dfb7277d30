#include "fuzzer/engines/schedules.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"

#define SETUP_COST (5 * MILLISECOND)

enum {
	DISTINCT_CALLS = 3 /* of one place in a race: later ones are like the last of these */
};

static void forget(struct recent_race *race)
{
	program_free(&race->program);
	free(race->untried.items);
}

void schedules_learn(struct schedules *schedules, const struct program *program,
		     const struct trace *trace, uint64_t cost)
{
	struct holds passed = holds_passed(program, trace);
	struct recent_race *race = &schedules->recent[schedules->races % RECENT_RACES];

	if (!passed.count)
		return;
	forget(race);
	*race = (struct recent_race){ program_copy(program), passed, cost + SETUP_COST };
	schedules->races++;
}

/* Each side goes by its first operation. */
static uint64_t pair_of(const struct program *program)
{
	const struct op *hold = program_hold(program);
	struct racers racers = program_racers(program, hold);
	uint64_t kinds[2] = { 0 };

	for_each(op, &racers)
		if (op->kind != OP_SPIN && op != hold && !kinds[op->actor == hold->actor])
			kinds[op->actor == hold->actor] = op->kind + 1U;
	return kinds[0] << 16 | kinds[1] << 8;
}

bool schedules_choose(struct schedules *schedules, struct program *next)
{
	struct recent_race *best_race = NULL;
	uint32_t *least = NULL;
	struct op *best = NULL;

	for (size_t age = 1; age <= MIN(schedules->races, RECENT_RACES); age++) {
		struct recent_race *race =
			&schedules->recent[(schedules->races - age) % RECENT_RACES];
		uint64_t pair = pair_of(&race->program);

		for_each(hold, &race->untried) {
			uint64_t key = hash_string(hold->name) ^ pair ^
				       (uint64_t)MIN(hold->arg[HOLD_NTH], DISTINCT_CALLS);
			uint32_t *times = &schedules->times_tried[hash_of(key) >> (32 - PAIR_BITS)];

			if (least && (*times + 1) * race->cost >= (*least + 1) * best_race->cost)
				continue;
			least = times;
			best_race = race;
			best = hold;
		}
	}
	if (!best)
		return false;
	++*least;
	*next = program_with_hold(&best_race->program, best);
	*best = best_race->untried.items[--best_race->untried.count];
	return true;
}

void schedules_free(struct schedules *schedules)
{
	for_each_in_array(race, schedules->recent)
		forget(race);
}
