#include "fuzzer/engines/schedules.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"

#define SETUP_COST (25 * MILLISECOND) /* of a held run, besides its operations */

enum {
	LOCK_WORTH = 3,	   /* a window often ends at a lock, and other calls only lie within one */
	DISTINCT_CALLS = 2 /* of one place in a race: later ones are like the last of these */
};

static void forget(struct recent_race *race)
{
	program_free(&race->program);
	free(race->untried.items);
}

/* The place tells what the held actor does. Most ioctls are alike to it, as they take one lock. */
static uint64_t rival_in(const struct program *program)
{
	const struct op *hold = program_hold(program);
	struct racers racers = program_racers(program, hold);
	uint64_t kind = OP_KINDS;

	for_each(op, &racers)
		if (op->kind != OP_SPIN && op->actor != hold->actor)
			kind = op_is(op, IS_WORKLOAD)				 ? OP_WRITE
			       : op_is_birth(op)				 ? OP_FORK
			       : op_spec(op)->ioctl && op->kind != OP_SET_OUTPUT ? OP_ENABLE
										 : op->kind;
	return kind;
}

static bool takes_lock(const struct op *hold)
{
	return strstr(hold->name, "/mutex_lock") || strstr(hold->name, "/_raw_spin_lock");
}

void schedules_learn(struct schedules *schedules, const struct program *program,
		     const struct trace *trace, uint64_t cost)
{
	if (!program_hold(program) || rival_in(program) == OP_KINDS)
		return;

	struct holds passed = holds_passed(program, trace);
	struct recent_race *race = &schedules->recent[schedules->races % RECENT_RACES];

	if (!passed.count)
		return;
	forget(race);
	*race = (struct recent_race){ program_copy(program), passed, cost + SETUP_COST };
	schedules->races++;
}

bool schedules_choose(struct schedules *schedules, struct program *next)
{
	struct recent_race *best_race = NULL;
	uint32_t *least = NULL;
	uint64_t lowest = 0;
	struct op *best = NULL;

	for (size_t age = 1; age <= MIN(schedules->races, RECENT_RACES); age++) {
		struct recent_race *race =
			&schedules->recent[(schedules->races - age) % RECENT_RACES];
		uint64_t rival = rival_in(&race->program);

		for_each(hold, &race->untried) {
			uint64_t key = hash_string(hold->name) ^ rival << 8 ^
				       (uint64_t)MIN(hold->arg[HOLD_NTH], DISTINCT_CALLS);
			uint32_t *times = &schedules->times_tried[hash_of(key) >> (32 - PAIR_BITS)];

			uint64_t price =
				(*times + 1) * race->cost * (takes_lock(hold) ? 1 : LOCK_WORTH);

			if (least && price >= lowest)
				continue;
			lowest = price;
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
