/* Passes that remove actors, events and operations. */
#include <string.h>

#include "replay/minimize/passes.h"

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

static void without_event(struct program *candidate, size_t index, const void *names)
{
	int64_t event = ((const int *)names)[index];
	size_t kept = 0;

	for_each(op, candidate) {
		if (op->kind == OP_OPEN && op->arg[OPEN_GROUP] == event)
			op->arg[OPEN_GROUP] = NONE;
		if (!arg_is_event(op, ARG_EVENT) || op->arg[ARG_EVENT] != event)
			candidate->items[kept++] = *op;
	}
	candidate->count = kept;
}

static void cut_events(struct shrinker *shrinker)
{
	bool is_used[MAX_EVENTS] = { 0 };
	int names[MAX_EVENTS];
	size_t count = 0;

	for_each(op, shrinker->best)
		if (arg_is_event(op, ARG_EVENT))
			is_used[op->arg[ARG_EVENT]] = true;
	for (int name = MAX_EVENTS - 1; name >= 0; name--)
		if (is_used[name])
			names[count++] = name;
	for (size_t done = 0; done < count;)
		done += 1 + shrinker_try_each(shrinker, without_event, names + done, count - done);
}

struct chunks {
	size_t size, end;
};

/* From the end, so that a cut leaves the places of the next ones alone. */
static void without_chunk(struct program *candidate, size_t index, const void *context)
{
	const struct chunks *chunks = context;
	size_t end = chunks->end - index * chunks->size, size = MIN(chunks->size, end);

	remove_operations(candidate, end - size, size);
}

static void cut_chunks(struct shrinker *shrinker, size_t size)
{
	for (struct chunks chunks = { size, shrinker->best->count }; chunks.end;) {
		size_t cut = shrinker_try_each(shrinker, without_chunk, &chunks,
					       (chunks.end + size - 1) / size);

		chunks.end -= MIN((cut + 1) * size, chunks.end);
		chunks.end = MIN(chunks.end, shrinker->best->count);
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
static void fold_switch(struct program *program, size_t first, size_t second)
{
	struct op *open = &program->items[first];
	const struct op *later = &program->items[second];
	bool enables = later->kind == OP_ENABLE || later->kind == OP_ENABLE_OWN ||
		       later->kind == OP_REFRESH;
	bool disables = later->kind == OP_DISABLE || later->kind == OP_DISABLE_OWN;

	if (open->kind != OP_OPEN || !(open->attr.is.disabled ? enables : disables))
		return;
	open->attr.is.disabled = disables;
	remove_operations(program, second, 1);
}

/* Two candidates for each operation after the first of the pair. */
static void without_pair(struct program *candidate, size_t index, const void *context)
{
	size_t first = *(const size_t *)context, second = first + 1 + index / 2;

	if (index % 2 == 0) {
		fold_switch(candidate, first, second);
	} else {
		remove_operations(candidate, second, 1);
		remove_operations(candidate, first, 1);
	}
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
	for (size_t first = 0; first < best->count && best->count <= MAX_OPS_FOR_PAIRS;) {
		size_t count = 2 * (best->count - first - 1);

		first += shrinker_try_each(shrinker, without_pair, &first, count) == count;
	}
}
