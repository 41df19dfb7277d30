#include "program/order.h"

#define ORDERED_KINDS                                                                              \
	(KIND(OP_OPEN) | KIND(OP_CLOSE) | KIND(OP_ENABLE) | KIND(OP_DISABLE) | KIND(OP_RESET) |    \
	 KIND(OP_REFRESH) | KIND(OP_PERIOD) | KIND(OP_ID) | KIND(OP_SET_OUTPUT) | KIND(OP_PAUSE) | \
	 KIND(OP_SET_FILTER) | KIND(OP_MODIFY) | KIND(OP_ENABLE_OWN) | KIND(OP_DISABLE_OWN) |      \
	 KIND(OP_MMAP) | KIND(OP_MUNMAP) | KIND(OP_READ) | KIND(OP_FORK) | KIND(OP_THREAD) |       \
	 KIND(OP_EXIT) | KIND(OP_EXEC) | KIND(OP_MOVE) | KIND(OP_HOTPLUG) | KIND(OP_POLL) |        \
	 KIND(OP_FDINFO) | KIND(OP_JOIN))

bool race_is_tame(const struct program *program, struct turn race)
{
	for (size_t index = race.first; index < race.end; index++)
		if (!op_is(&program->items[index], RACES_TAMELY))
			return false;
	return true;
}

bool order_of_race(const struct program *program, struct turn race, struct order *order)
{
	*order = (struct order){ .race = race,
				 .before = (uint32_t)race.first - 1,
				 .after = race.end < program->count ? (uint32_t)race.end : 0 };
	if (!race.first || race_is_tame(program, race))
		return false;
	while (program->items[order->before].signal)
		order->before--;
	for (uint32_t index = (uint32_t)race.first; index < race.end; index++) {
		enum op_kind kind = program->items[index].kind;

		if (op_only_delays(&program->items[index]) ||
		    op_is(&program->items[index], IS_WORKLOAD))
			continue;
		if (!(KIND(kind) & ORDERED_KINDS) || order->count == MAX_ORDERED_OPS)
			return false;
		order->place[order->count] = order->source[order->count] = index;
		order->count++;
	}
	return true;
}

bool order_first(const struct program *program, struct order *order)
{
	for (struct turn turn = { 0 }; program_next_turn(program, &turn);)
		if (program->items[turn.first].race && !race_is_tame(program, turn))
			return order_of_race(program, turn, order);
	return false;
}

static bool is_possible(const struct program *program, const struct order *order)
{
	for (size_t late = 0; late < order->count; late++)
		for (size_t early = 0; early < late; early++)
			if (order->source[early] >= order->source[late] &&
			    program->items[order->source[early]].actor ==
				    program->items[order->source[late]].actor)
				return false;
	return true;
}

/* Counts through every choice of a source for each place. There are at most 256. */
bool order_next(const struct program *program, struct order *order)
{
	do {
		size_t digit = order->count, value = 0;

		for (; digit && order->source[digit - 1] == order->place[order->count - 1]; digit--)
			order->source[digit - 1] = order->place[0];
		if (!digit)
			return false;
		while (order->place[value] != order->source[digit - 1])
			value++;
		order->source[digit - 1] = order->place[value + 1];
	} while (!is_possible(program, order));
	return true;
}

bool order_is_ruled_out(const struct order *order, const struct trace *trace,
			struct comparison *doubt)
{
	for (size_t late = 0; late < order->count; late++) {
		for (size_t early = 0; early < late; early++) {
			uint32_t first = order->source[early], second = order->source[late];

			if (trace->results[second].end >= trace->results[first].begin)
				continue;
			*doubt = (struct comparison){ .seen = just(value_of(VALUE_END, second)),
						      .bound = just(value_of(VALUE_BEGIN, first)),
						      .relation = IS_AT_LEAST };
			return true;
		}
	}
	return false;
}

/* A call's effect may outlast it: if another holds the file, that one releases a closed event. */
void order_apply(const struct order *order, const struct program *program,
		 const struct trace *trace, struct op *ops, struct result *results)
{
	for (uint32_t place = (uint32_t)order->race.first; place < order->race.end; place++) {
		struct result *result = &results[place];

		ops[place] = program->items[order_source_of(order, place)];
		*result = trace->results[order_source_of(order, place)];
		result->begin = trace->results[order->before].end;
		if (order->after)
			result->end = MAX(result->end, trace->results[order->after].begin);
	}
}

uint32_t order_source_of(const struct order *order, uint32_t place)
{
	for (size_t n = 0; n < order->count; n++)
		if (order->place[n] == place)
			return order->source[n];
	return place;
}

static void restore_value(const struct order *order, struct value *value)
{
	if (value->kind == VALUE_TID || value->op < order->race.first ||
	    value->op >= order->race.end)
		return;
	if (value->kind == VALUE_BEGIN)
		*value = value_of(VALUE_END, order->before);
	else if (value->kind == VALUE_END && order->after)
		*value = value_of(VALUE_BEGIN, order->after);
	else
		value->op = order_source_of(order, value->op);
}

static void restore_sum(const struct order *order, struct sum *sum)
{
	for (size_t term = 0; term < MIN(sum->count, MAX_TERMS); term++)
		restore_value(order, &sum->terms[term].value);
}

void order_restore_claim(const struct order *order, struct claim *claim)
{
	claim->op = order_source_of(order, claim->op);
	for (size_t n = 0; n < MIN(claim->premises.count, MAX_PREMISES); n++)
		restore_value(order, &claim->premises.items[n].value);
	for (size_t n = 0; n < claim->count; n++) {
		restore_sum(order, &claim->alternatives[n].seen);
		restore_sum(order, &claim->alternatives[n].bound);
	}
}
