/* Passes that keep a program's length and make it plainer, so that duplicates end up alike. */
#include <string.h>

#include "replay/minimize/passes.h"

#define SHORTEST_TIMER UINT64_C(100000) /* in nanoseconds */

static void leave_race(struct shrinker *shrinker, size_t index)
{
	struct program candidate = program_copy(shrinker->best);
	struct op op = candidate.items[index];

	for_each(other, &candidate)
		if (other->race == op.race)
			other->race = 0;
	if (shrinker_try(shrinker, &candidate))
		return;

	/* Or this operation alone goes ahead of the race. */
	size_t first = index;
	candidate = program_copy(shrinker->best);
	for (; first && candidate.items[first - 1].race == op.race; first--)
		candidate.items[first] = candidate.items[first - 1];
	op.race = 0;
	candidate.items[first] = op;
	shrinker_try(shrinker, &candidate);
}

/* The handlers from this one on run after their workload instead. */
static void leave_handler(struct shrinker *shrinker, size_t index)
{
	struct program candidate = program_copy(shrinker->best);

	for (size_t i = index; i < candidate.count && candidate.items[i].signal; i++)
		candidate.items[i].signal = 0;
	shrinker_try(shrinker, &candidate);
}

static void move_to_first_actor(struct shrinker *shrinker, size_t index, bool keep_target)
{
	struct program candidate = program_copy(shrinker->best);
	struct op *op = &candidate.items[index];

	if (keep_target && op->kind == OP_OPEN && op->arg[OPEN_TARGET] == TARGET_SELF)
		op->arg[OPEN_TARGET] = op->actor;
	do
		op++->actor = 0;
	while (op < candidate.items + candidate.count && op->signal);
	shrinker_try(shrinker, &candidate);
}

/* The call that is held may be the one for a later event or child, until an earlier one goes. */
static void hold_sooner_without(struct program *candidate, size_t index, const void *unused)
{
	(void)unused;
	candidate->items[program_hold(candidate) - candidate->items].arg[HOLD_NTH]--;
	if (candidate->items[index].kind == OP_OPEN || op_is_birth(&candidate->items[index]))
		remove_operations(candidate, index, 1);
}

void simplify_order(struct shrinker *shrinker)
{
	const struct program *best = shrinker->best;
	struct program candidate = program_copy(best);

	candidate.spins = false;
	shrinker_try(shrinker, &candidate);
	if (program_hold(best) && program_hold(best)->arg[HOLD_NTH] > 1)
		shrinker_try_each(shrinker, hold_sooner_without, NULL, best->count);
	for (size_t i = 0; i < best->count; i++)
		if (best->items[i].race)
			leave_race(shrinker, i);
	for (size_t i = 0; i < best->count; i++)
		if (best->items[i].signal)
			leave_handler(shrinker, i);
	for (int keep_target = 0; keep_target < 2; keep_target++)
		for (size_t i = 0; i < best->count; i++)
			if (best->items[i].actor && !best->items[i].signal)
				move_to_first_actor(shrinker, i, keep_target);
}

/* The exact workload that an event counts, or OP_KINDS. */
static enum op_kind workload_of(const struct op *open)
{
	enum source source = (enum source)open->arg[OPEN_SOURCE];

	if (counts_pulses(open))
		return OP_PULSE;
	if (source == SOURCE_BREAKPOINT)
		return OP_WRITE;
	if (source_is_faults(source))
		return OP_TOUCH;
	return source_is_tracing(source) ? OP_CALL : OP_KINDS;
}

static bool change_source(struct shrinker *shrinker, size_t index, enum source source)
{
	struct program candidate = program_copy(shrinker->best);
	struct op *open = &candidate.items[index];
	enum op_kind old_work = workload_of(open);

	open->arg[OPEN_SOURCE] = source;
	open->arg[OPEN_WATCH] = 0;
	strncpy(open->name, source == SOURCE_HARDWARE ? CYCLES : "", sizeof(open->name));
	open->attr.is.type = open->attr.is.bp_type = 0;
	open->attr.is.config = open->attr.is.config1 = open->attr.is.config2 = 0;

	enum op_kind new_work = workload_of(open);
	for_each(op, &candidate) {
		if ((op->kind == old_work || (op->kind == OP_ACCESS && old_work == OP_WRITE)) &&
		    new_work != OP_KINDS) {
			op->kind = (uint8_t)new_work;
			op->arg[WORK_OBJECT] = op->arg[ACCESS_BY] = 0;
		}
	}
	return shrinker_try(shrinker, &candidate);
}

/* As a timer's, such a period would end at once, and make a race of whatever follows. */
static bool has_short_period(const struct op *open)
{
	const struct perf_attr *attr = &open->attr.is;

	return !attr->freq && attr->sample_period && attr->sample_period < SHORTEST_TIMER;
}

static void simplify_source(struct shrinker *shrinker, size_t index)
{
	static const enum source plainest_first[] = { SOURCE_TASK_CLOCK, SOURCE_BREAKPOINT,
						      SOURCE_PAGE_FAULTS, SOURCE_CPU_CLOCK };

	for_each_in_array(source, plainest_first)
		if (shrinker->best->items[index].arg[OPEN_SOURCE] == *source ||
		    (!(source_is_clock(*source) &&
		       has_short_period(&shrinker->best->items[index])) &&
		     change_source(shrinker, index, *source)))
			return;

	const struct op *open = &shrinker->best->items[index];
	if (open->arg[OPEN_SOURCE] == SOURCE_HARDWARE && strcmp(open->name, CYCLES) != 0)
		change_source(shrinker, index, SOURCE_HARDWARE);
}

/* The last event opened before `index`, for an operation that named none. */
static int64_t event_near(const struct program *program, size_t index)
{
	if (op_is_on_event(&program->items[index]))
		return program->items[index].arg[ARG_EVENT];
	while (index--)
		if (program->items[index].kind == OP_OPEN)
			return program->items[index].arg[ARG_EVENT];
	return 0;
}

static void simplify_kind(struct shrinker *shrinker, size_t index)
{
	static const struct {
		enum op_kind from, to;
	} plainer[] = {
		{ OP_THREAD, OP_FORK },	      { OP_REFRESH, OP_ENABLE },
		{ OP_ENABLE_OWN, OP_ENABLE }, { OP_DISABLE_OWN, OP_DISABLE },
		{ OP_BPF_READ, OP_READ },     { OP_PEEK, OP_READ },
		{ OP_DRAIN, OP_READ },	      { OP_USER_READ, OP_READ },
		{ OP_TICKS, OP_SPIN },	      { OP_ACCESS, OP_WRITE },
	};
	struct op old = shrinker->best->items[index];

	for_each_in_array(change, plainer) {
		if (change->from != old.kind)
			continue;

		struct program candidate = program_copy(shrinker->best);
		struct op op = op_new(change->to, old.actor);
		op.signal = old.signal;
		op.race = old.race;
		op.arg[0] = op_is_on_event(&op) ? event_near(&candidate, index) : old.arg[0];
		candidate.items[index] = op;
		shrinker_try(shrinker, &candidate);
		return;
	}
}

void simplify_kinds(struct shrinker *shrinker)
{
	for (size_t i = 0; i < shrinker->best->count; i++) {
		if (shrinker->best->items[i].kind == OP_OPEN)
			simplify_source(shrinker, i);
		else
			simplify_kind(shrinker, i);
	}
}

/* Hands out numbers in the order in which names first appear. */
struct numbering {
	int64_t given[MAX_EVENTS]; /* the new number plus one */
	int64_t count;
};

_Static_assert(MAX_ACTORS <= MAX_EVENTS, "a numbering must hold the actors too");

static int64_t number_for(struct numbering *numbering, int64_t old)
{
	if (!numbering->given[old])
		numbering->given[old] = ++numbering->count;
	return numbering->given[old] - 1;
}

void renumber(struct shrinker *shrinker)
{
	struct program candidate = program_copy(shrinker->best);
	struct numbering events = { 0 }, actors = { 0 };

	for_each(op, &candidate) {
		op->actor = (uint8_t)number_for(&actors, op->actor);
		for (int arg = 0; arg < MAX_ARGS; arg++) {
			if (arg_is_event(op, arg))
				op->arg[arg] = number_for(&events, op->arg[arg]);
			else if (arg_is_actor(op, arg))
				op->arg[arg] = number_for(&actors, op->arg[arg]);
		}
	}
	shrinker_try(shrinker, &candidate);
}
