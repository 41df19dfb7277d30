#include "program/schedule.h"

#include <stdio.h>
#include <stdlib.h>

static size_t yielded_size(const struct program *program, const struct trace *trace,
			   const struct op *hold)
{
	return hold && trace->count == program->count ? trace->results[hold - program->items].size
						      : 0;
}

struct holds holds_passed(const struct program *program, const struct trace *trace)
{
	const struct op *hold = program_hold(program);
	size_t size = yielded_size(program, trace, hold);
	struct holds holds = { 0 };

	if (!size || hold->name[0])
		return holds;

	AUTO_FREE char *places =
		format("%.*s", (int)MIN(size, MAX_PLACES_SIZE),
		       (const char *)trace_yielded(trace, (size_t)(hold - program->items)));
	for_each_part(place, places, " ") {
		struct op next = op_with(OP_HOLD, hold->actor, 1);

		if (!is_place(place))
			continue;
		next.race = hold->race;
		snprintf(next.name, sizeof(next.name), "%s", place);
		for_each(earlier, &holds)
			next.arg[HOLD_NTH] += strcmp(earlier->name, place) == 0;
		if (next.arg[HOLD_NTH] <= op_spec(hold)->args[HOLD_NTH].most)
			*vector_add(&holds) = next;
	}
	return holds;
}

struct program program_with_hold(const struct program *program, const struct op *hold)
{
	struct program held = program_copy(program);

	held.count = 0;
	for_each(op, program)
		if (op->kind != OP_SPIN || op->race != hold->race)
			held.items[held.count++] = op->kind == OP_HOLD ? *hold : *op;
	return held;
}

struct held held_in(const struct program *program, const struct trace *trace)
{
	const struct op *hold = program_hold(program);
	struct held held = { 0 };

	if (yielded_size(program, trace, hold) == sizeof(held) && hold->name[0])
		memcpy(&held, trace_yielded(trace, (size_t)(hold - program->items)), sizeof(held));
	return held;
}
