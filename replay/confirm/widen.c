/*
 * Minimizing leaves a timing failure as small as can still be seen on a warm, idle guest. A long
 * delay in the right place makes it dwarf the noise of a cold or busy one.
 */
#include <string.h>

#include "replay/confirm/confirm.h"

enum {
	SPIN_MICROSECONDS = 50000,
	CALLS = 30000
};

#define OBVIOUS_MARGIN SECOND /* more than one slow run can account for */
#define BUDGET (15 * SECOND)

struct widening {
	struct reproduction *repro;
	struct failure *failure;
	uint64_t actors, deadline;
};

uint64_t margin_of(const struct failure *failure)
{
	const struct trace *trace = &failure->recording.trace;
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < failure->claim.count; i++) {
		const struct comparison *comparison = &failure->claim.alternatives[i];
		int64_t seen, bound;

		if (comparison->allows_drift && sum_evaluate(&comparison->seen, trace, &seen) &&
		    sum_evaluate(&comparison->bound, trace, &bound))
			least = MIN(least, (uint64_t)MAX(seen, bound) - (uint64_t)MIN(seen, bound));
	}
	return least;
}

/* Before the operation at `index`, or in its place if that is a shorter delay of the same kind. */
static struct program with_delay(const struct program *program, size_t index, struct op delay)
{
	struct program longer = program_copy(program);
	const struct op *next = &program->items[index];
	bool replaces = next->kind == delay.kind && next->actor == delay.actor;

	if (replaces || (index && program->items[index - 1].race == next->race))
		delay.race = next->race;
	if (!replaces) {
		program_add(&longer, &delay);
		memcpy(longer.items + index + 1, next, (program->count - index) * sizeof(*next));
	}
	longer.items[index] = delay;
	return longer;
}

static bool try_delay(struct widening *widening, size_t index, int actor, enum op_kind kind)
{
	struct failure *failure = widening->failure;
	AUTO(failure) seen = { 0 };
	struct op delay = op_new(kind, actor);

	delay.arg[0] = kind == OP_SPIN ? SPIN_MICROSECONDS : CALLS;

	AUTO(program) longer = with_delay(&failure->recording.program, index, delay);
	size_t length = longer.count;
	program_repair(&longer);

	bool is_wide =
		longer.count == length && length <= MAX_OPS && clock_now() < widening->deadline;
	for (int run = 0; run < 2 && is_wide; run++)
		is_wide = reproduction_attempt(widening->repro, 0, &longer, &failure->symptom,
					       &seen) == SHOWING_YES &&
			  margin_of(&seen) >= WIDE_MARGIN;
	if (is_wide)
		failure_replace(failure, &seen);
	return is_wide;
}

static bool try_everywhere(struct widening *widening, enum op_kind kind)
{
	const struct program *program = &widening->failure->recording.program;

	/* Lengthening a delay adds no operation, so that comes first. */
	for (size_t i = 0; i < program->count && clock_now() < widening->deadline; i++)
		if (program->items[i].kind == kind &&
		    try_delay(widening, i, program->items[i].actor, kind))
			return true;
	for (size_t i = 1; i < program->count && clock_now() < widening->deadline; i++)
		for_each_bit(actor, program->items[i].signal ? 0 : widening->actors)
			if (try_delay(widening, i, actor, kind))
				return true;
	return false;
}

void reproduction_widen(struct reproduction *repro, struct failure *failure)
{
	struct widening widening = { repro, failure, BIT(0), reproduction_allow(repro, BUDGET) };

	for_each(op, &failure->recording.program)
		if (op->kind == OP_FORK || op->kind == OP_THREAD)
			widening.actors |= BIT(op->arg[0]);
	/* A spin proves that the task ran, which may make it another failure; calls do not. */
	if (margin_of(failure) < OBVIOUS_MARGIN && !try_everywhere(&widening, OP_SPIN))
		try_everywhere(&widening, OP_CALL);
}
