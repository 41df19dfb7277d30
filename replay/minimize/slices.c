/* The pass for long or flaky programs: it sifts operations, and keeps what those depend on. */
#include <math.h>
#include <stdlib.h>

#include "program/dependencies.h"
#include "replay/minimize/passes.h"
#include "replay/minimize/sift.h"

enum {
	SHORT_PROGRAM = 20,
	SHRINKING_PER_ROUND = 8,
	CRASH_COST = 3 * FRESH_GUEST_COST, /* the report, the new guest, and both once more */
};

#define NEEDED_AT_FIRST 3. /* operations, besides those that they depend on */
#define RACER_FACTOR 20.   /* if the failure is flaky */
#define STRANGER_SHARE 0.2 /* of the suspicion of an event that is tied to the last one used */

struct slicer {
	struct shrinker *shrinker;
	struct program base;
	struct dependency *dependencies;
};

static void complete(void *context, bool *kept)
{
	const struct slicer *slicer = context;

	dependencies_complete(slicer->dependencies, slicer->base.count, kept);
}

static struct program slice_of(const struct slicer *slicer, const bool *kept)
{
	struct program slice = program_slice(&slicer->base, kept);

	program_part_names(&slice);
	return slice;
}

/* Where in the base the slice's operation `end` stands; 0 if that cannot be told. */
static size_t end_in_base(const struct slicer *slicer, const bool *kept, size_t length, size_t end)
{
	size_t rank = 0, found = 0;

	for (size_t i = 0; i < slicer->base.count; i++)
		if (kept[i] && rank++ == end)
			found = i;
	return end && rank == length ? found : 0;
}

static struct attempt attempt_slice(void *context, unsigned job, const bool *kept)
{
	const struct slicer *slicer = context;
	AUTO(program) slice = slice_of(slicer, kept);
	struct attempt attempt = shrinker_attempt(slicer->shrinker, job, &slice);

	attempt.end = end_in_base(slicer, kept, slice.count, attempt.end);
	return attempt;
}

static void settle(void *context, void *evidence, const bool *kept)
{
	const struct slicer *slicer = context;

	if (kept) {
		struct program slice = slice_of(slicer, kept);

		shrinker_adopt(slicer->shrinker, &slice, evidence);
	} else {
		shrinker_discard(slicer->shrinker, evidence);
	}
}

/* Roughly, in plain calls. */
static double cost_of(const struct op *op)
{
	if (op->kind == OP_SPIN)
		return 1 + (double)op->arg[0] / 200;
	if (op->kind == OP_TICKS || op->kind == OP_HOTPLUG || op->kind == OP_EXEC)
		return 100;
	if (op_is(op, IS_WORKLOAD))
		return 1 + (double)op->arg[WORK_TIMES] / 20;
	/* Mapping an event again waits for RCU. */
	return op->kind >= OP_FORK || op->kind == OP_MMAP ? 20 : 1;
}

/* A failure tends to need what came last, what is rare, and the events of what came last. */
static struct sift_item *first_suspicions(const struct slicer *slicer, size_t end)
{
	const struct program *base = &slicer->base;
	struct sift_item *items = allocate(base->count * sizeof(*items));
	double of_kind[OP_KINDS] = { 0 }, kinds = 0, total = 0, length = (double)end;
	uint32_t last_family = NO_OP;

	for (size_t i = 0; i < end; i++) {
		kinds += !of_kind[base->items[i].kind]++;
		if (slicer->dependencies[i].family != NO_OP)
			last_family = slicer->dependencies[i].family;
	}
	for (size_t i = 0; i < base->count; i++) {
		const struct dependency *own = &slicer->dependencies[i];
		const struct op *op = &base->items[i];

		items[i] = (struct sift_item){ .cost = cost_of(op),
					       .group = { op->kind, own->event,
							  own->needs[NEED_ACTOR] } };
		if (i >= end)
			continue;
		items[i].suspicion = 1 / length + 1 / (kinds * of_kind[op->kind]) +
				     1 / ((double)(end - i + 3) * log(1 + length / 3));
		if (own->family != NO_OP && own->family != last_family)
			items[i].suspicion *= STRANGER_SHARE;
		if (op->race && !rate_is_steady(slicer->shrinker->rate))
			items[i].suspicion *= RACER_FACTOR;
		total += items[i].suspicion;
	}
	for (size_t i = 0; i < base->count; i++)
		items[i].suspicion = MAX(items[i].suspicion * NEEDED_AT_FIRST / total, 1e-9);
	return items;
}

static enum sift_end sift_once(struct shrinker *shrinker, size_t goal, size_t end)
{
	struct slicer slicer = { shrinker, program_copy(shrinker->best),
				 dependencies_of(shrinker->best) };
	struct sifting how = {
		.items = first_suspicions(&slicer, end ?: slicer.base.count),
		.count = slicer.base.count,
		.goal = MAX(goal, slicer.base.count / SHRINKING_PER_ROUND),
		.run_cost = RUN_COST,
		.showing_cost = shrinker->how->is_costly ? CRASH_COST : 0,
		.rate = shrinker->rate,
		.jobs = shrinker->how->jobs,
		.complete = complete,
		.attempt = attempt_slice,
		.settle = settle,
		.context = &slicer,
	};
	enum sift_end ending = sift(&how);

	shrinker->gave_up |= ending == SIFT_GAVE_UP;
	free(how.items);
	free(slicer.dependencies);
	program_free(&slicer.base);
	return ending;
}

void cut_slices(struct shrinker *shrinker)
{
	const struct program *best = shrinker->best;
	bool is_steady = rate_is_steady(shrinker->rate);
	size_t goal = is_steady ? SHORT_PROGRAM : 1, end = shrinker->how->end;

	if (best->count <= (is_steady ? LONG_PROGRAM : SHORT_PROGRAM))
		return;
	for (; !shrinker->gave_up; end = 0) {
		size_t before = best->count;
		double share = rate_share(shrinker->rate);
		bool has_stalled = sift_once(shrinker, goal, end) == SIFT_STALLED;

		/* A shorter program gives a race fewer chances, which can look like a stall. */
		if (has_stalled || best->count <= goal || !rate_is_steady(shrinker->rate))
			shrinker_measure(shrinker);
		if (best->count <= goal ||
		    (has_stalled && rate_share(shrinker->rate) > share / 2 &&
		     (best->count <= SHORT_PROGRAM || best->count > before - before / 4)))
			return;
	}
}
