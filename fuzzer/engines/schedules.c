#include "fuzzer/engines/schedules.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "generators/generate.h"

#define SETUP_COST (25 * MILLISECOND) /* of a held run, besides its operations */

enum {
	ANY_RIVAL = OP_KINDS,
	REMATCHES = 8,
	MOST_RUNS_PER_RACE = 20, /* few races may pass a focus */
	LOCK_WORTH = 8,	   /* a window often ends at a lock, and other calls only lie within one */
	DISTINCT_CALLS = 2 /* of one place in a race: later ones are like the last of these */
};

static void forget(struct recent_race *race)
{
	program_free(&race->program);
	free(race->places.items);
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

static void keep_focused(struct holds *holds, const struct focus *focus)
{
	size_t kept = 0;

	for_each(hold, holds)
		if (focus_has_symbol(focus, hold->name, strcspn(hold->name, "/")))
			holds->items[kept++] = *hold;
	holds->count = kept;
}

void schedules_learn(struct schedules *schedules, const struct program *program,
		     const struct trace *trace, uint64_t cost)
{
	if (!program_hold(program) || rival_in(program) == OP_KINDS)
		return;

	struct holds passed = holds_passed(program, trace);
	struct recent_race *race = &schedules->recent[schedules->races % RECENT_RACES];

	if (schedules->focus)
		keep_focused(&passed, schedules->focus);
	if (!passed.count) {
		free(passed.items);
		return;
	}
	forget(race);
	*race = (struct recent_race){ program_copy(program), passed, cost + SETUP_COST };
	schedules->races++;
}

static uint32_t *times_tried(struct schedules *schedules, const struct op *hold, uint64_t rival)
{
	uint64_t key = hash_string(hold->name) ^ rival << 8 ^
		       (uint64_t)MIN(hold->arg[HOLD_NTH], DISTINCT_CALLS);

	return &schedules->times_tried[hash_of(key) >> (32 - PAIR_BITS)];
}

static const struct op *choose_place(struct schedules *schedules, struct recent_race **chosen)
{
	const struct op *best = NULL;
	uint64_t lowest = UINT64_MAX;

	for (size_t age = 1; age <= MIN(schedules->races, RECENT_RACES); age++) {
		struct recent_race *race =
			&schedules->recent[(schedules->races - age) % RECENT_RACES];

		for_each(hold, &race->places) {
			uint64_t price = (*times_tried(schedules, hold, ANY_RIVAL) + 1) *
					 race->cost * (takes_lock(hold) ? 1 : LOCK_WORTH);

			if (price >= lowest)
				continue;
			lowest = price;
			best = hold;
			*chosen = race;
		}
	}
	return best;
}

bool schedules_choose(struct schedules *schedules, const struct features *features,
		      const struct areas *areas, struct program *next)
{
	struct recent_race *race = NULL;
	const struct op *hold = choose_place(schedules, &race);

	if (!hold || (schedules->focus && schedules->runs >= MOST_RUNS_PER_RACE * schedules->races))
		return false;
	/* Or the shortest program, whose events have the least to lose, would get every turn. */
	race->cost = MIN(race->cost + race->cost / 4, SECOND);

	const struct program *earlier = &race->program;
	struct random random = random_new(schedules->races, ++schedules->runs);
	*next = program_with_hold(earlier, hold);

	uint32_t *least = times_tried(schedules, hold, rival_in(next));
	for (int i = 0; i < REMATCHES && *least; i++) {
		AUTO(program) other = generate_rematch(features, areas, earlier, hold, &random);
		uint64_t rival = program_hold(&other) ? rival_in(&other) : OP_KINDS;

		if (rival == OP_KINDS || *times_tried(schedules, hold, rival) > *least)
			continue;
		least = times_tried(schedules, hold, rival);
		SWAP(*next, other);
	}
	++*least;
	++*times_tried(schedules, hold, ANY_RIVAL);
	return true;
}

void schedules_free(struct schedules *schedules)
{
	for_each_in_array(race, schedules->recent)
		forget(race);
}
