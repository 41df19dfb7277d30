/* Passes that remove actors, events and operations. */
#include <string.h>

#include "replay/minimize_passes.h"

enum {
	MAX_OPS_FOR_PAIRS = 24
};

void remove_operations(struct program *program, size_t first, size_t count)
{
	memmove(program->items + first, program->items + first + count,
		(program->count - first - count) * sizeof(*program->items));
	program->count -= count;
}

static bool starts_actor(const struct op *op, int actor)
{
	return op_spec(op)->args[0].type == ARG_IS_NEW_ACTOR && op->arg[0] == actor;
}

/* Repair then drops all that the actor did, and all that was done to it. */
static struct program without_birth(const struct program *program, int actor)
{
	struct program copy = program_copy(program);

	for (size_t i = copy.count; i--;)
		if (starts_actor(&copy.items[i], actor))
			remove_operations(&copy, i, 1);
	return copy;
}

static void hand_over(struct program *program, int from, int to)
{
	for_each(op, program) {
		if (op->actor == from)
			op->actor = (uint8_t)to;
		if (op->kind == OP_OPEN && op->arg[OPEN_TARGET] == from)
			op->arg[OPEN_TARGET] = to;
	}
}

static int parent_of(const struct program *program, int actor)
{
	for_each(op, program)
		if (starts_actor(op, actor))
			return op->actor;
	return NONE;
}

void cut_actors(struct shrinker *shrinker)
{
	for (int actor = MAX_ACTORS - 1; actor > 0; actor--) {
		int parent = parent_of(shrinker->best, actor);

		if (parent == NONE)
			continue;

		struct program candidate = without_birth(shrinker->best, actor);
		if (shrinker_try(shrinker, &candidate))
			continue;
		candidate = without_birth(shrinker->best, actor);
		hand_over(&candidate, actor, parent);
		shrinker_try(shrinker, &candidate);
	}
}

static void cut_events(struct shrinker *shrinker)
{
	for (int event = MAX_EVENTS - 1; event >= 0; event--) {
		struct program candidate = program_copy(shrinker->best);

		for (size_t i = candidate.count; i--;) {
			struct op *op = &candidate.items[i];

			if (op->kind == OP_OPEN && op->arg[OPEN_GROUP] == event)
				op->arg[OPEN_GROUP] = NONE;
			if (arg_is_event(op, ARG_EVENT) && op->arg[ARG_EVENT] == event)
				remove_operations(&candidate, i, 1);
		}
		if (candidate.count < shrinker->best->count)
			shrinker_try(shrinker, &candidate);
		else
			program_free(&candidate);
	}
}

/* From the end, so that a cut leaves the places of the next ones alone. */
static void cut_chunks(struct shrinker *shrinker, size_t size)
{
	for (size_t end = shrinker->best->count; end && !shrinker->gave_up;) {
		size_t first = end > size ? end - size : 0;
		struct program candidate = program_copy(shrinker->best);

		remove_operations(&candidate, first, end - first);
		shrinker_try(shrinker, &candidate);
		end = MIN(first, shrinker->best->count);
	}
}

static void remove_chosen(struct program *program, const bool *chosen, const void *edits)
{
	size_t kept = 0;

	(void)edits;
	for (size_t i = 0; i < program->count; i++)
		if (!chosen[i])
			program->items[kept++] = program->items[i];
	program->count = kept;
}

void cut_operations(struct shrinker *shrinker)
{
	if (shrinker->how->is_costly && !shrinker->improvements)
		shrinker_sieve(shrinker, remove_chosen, NULL, shrinker->best->count);
	cut_events(shrinker);
	for (size_t size = shrinker->best->count / 2; size > 1; size /= 2)
		cut_chunks(shrinker, size);
	cut_chunks(shrinker, 1);
}

/* An event that is opened disabled and then enabled may as well be opened enabled. */
static bool cut_switch(struct shrinker *shrinker, size_t first, size_t second)
{
	const struct op *open = &shrinker->best->items[first];
	const struct op *later = &shrinker->best->items[second];
	bool enables = later->kind == OP_ENABLE || later->kind == OP_ENABLE_OWN ||
		       later->kind == OP_REFRESH;
	bool disables = later->kind == OP_DISABLE || later->kind == OP_DISABLE_OWN;

	if (open->kind != OP_OPEN || !(open->attr.is.disabled ? enables : disables))
		return false;

	struct program candidate = program_copy(shrinker->best);
	candidate.items[first].attr.is.disabled = disables;
	remove_operations(&candidate, second, 1);
	return shrinker_try(shrinker, &candidate);
}

/* Whoever used the copy of a descriptor may as well use the descriptor. */
static void cut_dups(struct shrinker *shrinker)
{
	for (size_t i = 0; i < shrinker->best->count; i++) {
		struct op dup = shrinker->best->items[i];

		if (dup.kind != OP_DUP)
			continue;

		struct program candidate = program_copy(shrinker->best);
		remove_operations(&candidate, i, 1);
		for (struct op *op = candidate.items + i; op < candidate.items + candidate.count;
		     op++)
			for (int arg = 0; arg < MAX_ARGS; arg++)
				if (arg_is_event(op, arg) && op->arg[arg] == dup.arg[ARG_VALUE])
					op->arg[arg] = dup.arg[ARG_EVENT];
		shrinker_try(shrinker, &candidate);
	}
}

/* Operations that undo each other can only go together. */
void cut_pairs(struct shrinker *shrinker)
{
	const struct program *best = shrinker->best;

	cut_dups(shrinker);
	for (size_t first = 0; first < best->count && best->count <= MAX_OPS_FOR_PAIRS; first++) {
		for (size_t second = first + 1; second < best->count; second++) {
			if (cut_switch(shrinker, first, second))
				continue;

			struct program candidate = program_copy(best);
			remove_operations(&candidate, second, 1);
			remove_operations(&candidate, first, 1);
			if (shrinker_try(shrinker, &candidate))
				second = first;
		}
	}
}
