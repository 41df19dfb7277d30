#include "program/program.h"

#include <stdlib.h>

#include "base/clock.h"
#include "program/task_set.h"

void program_add(struct program *program, const struct op *op)
{
	*vector_add(program) = *op;
}

struct program program_copy(const struct program *program)
{
	struct program copy = *program;

	copy.items = duplicate(program->items, program->count * sizeof(*program->items));
	copy.capacity = copy.count;
	return copy;
}

void program_free(struct program *program)
{
	free(program->items);
	*program = (struct program){ 0 };
}

size_t program_count(const struct program *program, enum op_kind kind)
{
	size_t count = 0;

	for_each(op, program)
		count += op->kind == kind;
	return count;
}

bool program_has(const struct program *program, enum op_kind kind)
{
	return program_count(program, kind);
}

bool program_has_trait(const struct program *program, enum op_trait trait)
{
	for_each(op, program)
		if (op_is(op, trait))
			return true;
	return false;
}

const struct op *program_hold(const struct program *program)
{
	for_each(op, program)
		if (op->kind == OP_HOLD)
			return op;
	return NULL;
}

size_t program_birth(const struct program *program, size_t actor)
{
	for_each(op, program)
		if (op_is_birth(op) && op->arg[0] == (int64_t)actor)
			return (size_t)(op - program->items);
	return program->count;
}

bool program_counts_faults(const struct program *program)
{
	for_each(op, program)
		if (op->kind == OP_OPEN && source_is_faults((enum source)op->arg[OPEN_SOURCE]))
			return true;
	return false;
}

bool program_appends_uprobe(const struct program *program)
{
	for_each(op, program)
		if (is_appended(op))
			return true;
	return false;
}

bool samples_cgroup_switches(const struct op *op)
{
	enum source source = (enum source)op->arg[OPEN_SOURCE];

	return op->kind == OP_OPEN && op->arg[OPEN_CGROUP] != NONE && op->attr.is.sample_period &&
	       (source == SOURCE_CONTEXT_SWITCHES || source == SOURCE_CGROUP_SWITCHES ||
		(source == SOURCE_TRACEPOINT && !starts_with(op->name, "syscalls/")));
}

uint64_t program_needs(const struct program *program)
{
	uint64_t needs = 0;

	for_each(op, program)
		needs |= op_needs(op);
	return needs;
}

bool program_has_unknown_events(const struct program *program, const struct features *features,
				struct text *names)
{
	bool has_any = false;

	for_each(op, program) {
		if (op->kind != OP_OPEN || op->arg[OPEN_SOURCE] != SOURCE_HARDWARE ||
		    catalog_find(features->catalog, op->name))
			continue;
		has_any = true;
		if (names)
			text_add(names, "%s ", op->name);
	}
	return has_any;
}

uint64_t program_time_limit(const struct program *program)
{
	uint64_t limit = 3 * SECOND;

	for_each(op, program) {
		limit += op->kind == OP_HOTPLUG || op->kind == OP_REPLUG ? 5 * SECOND
									 : 10 * MILLISECOND;
		if (op->kind == OP_AWAIT)
			limit += 100 * MILLISECOND;
		if (op->kind == OP_SPIN)
			limit += (uint64_t)op->arg[0] * MICROSECOND;
		if (op->kind == OP_TICKS)
			limit += (uint64_t)op->arg[0] * 50 * MILLISECOND;
		if (op_is(op, IS_WORKLOAD))
			limit += (uint64_t)op->arg[WORK_TIMES] * 200 * MICROSECOND;
	}
	return limit;
}

void program_repair(struct program *program)
{
	struct task_set task_set = task_set_new();
	uint8_t written_signal = 0;
	size_t kept = 0;

	for_each(op, program) {
		struct op next = *op;

		if (op->signal)
			next.signal = task_set.workload.signal + (op->signal != written_signal);
		if (task_set_objection(&task_set, &next))
			continue;
		written_signal = op->signal;
		task_set_apply(&task_set, &next);
		program->items[kept++] = next;
	}
	program->count = kept;
}

size_t program_first_reuse(const struct program *program)
{
	struct task_set task_set = task_set_new();
	size_t index = 0;

	for (; index < program->count && !task_set_reuses_name(&task_set, &program->items[index]);
	     index++)
		task_set_apply(&task_set, &program->items[index]);
	return index;
}

void program_part_names(struct program *program)
{
	uint8_t name[MAX_ACTORS] = { 0 }, actors = 1;

	if (program_count(program, OP_FORK) + program_count(program, OP_THREAD) >= MAX_ACTORS ||
	    program_first_reuse(program) == program->count)
		return;
	for_each(op, program) {
		op->actor = name[op->actor];
		if (op_is_birth(op))
			name[op->arg[0]] = actors++;
		for (int arg = 0; arg < MAX_ARGS; arg++)
			if (arg_is_actor(op, arg))
				op->arg[arg] = name[op->arg[arg]];
	}
}

struct racers program_racers(const struct program *program, const struct op *op)
{
	const struct op *first = op, *end = op;

	while (op->race && first > program->items && first[-1].race == op->race)
		first--;
	while (op->race && end < program->items + program->count && end->race == op->race)
		end++;
	return (struct racers){ first, (size_t)(end - first) };
}

bool program_next_turn(const struct program *program, struct turn *turn)
{
	const struct op *ops = program->items;
	size_t first = turn->end;

	if (first == program->count)
		return false;
	*turn = (struct turn){ .first = first, .end = first, .starts_at = turn->ends_at };
	turn->is_race = ops[first].race;
	while (turn->end < program->count && ops[turn->end].race == ops[first].race &&
	       (turn->is_race || ops[turn->end].actor == ops[first].actor))
		turn->actors |= BIT(ops[turn->end++].actor);
	turn->all_arrived_at = turn->starts_at + (turn->is_race ? count_bits(turn->actors) : 0);
	turn->ends_at = turn->all_arrived_at + count_bits(turn->actors);
	return true;
}
