#include "oracles/grounds.h"

#include <inttypes.h>

#include "base/hash.h"
#include "model/event.h"
#include "program/dependencies.h"
#include "program/raw.h"

/* The events that the claim names or that are raw, with those that share their groups or rings. */
struct subjects {
	const struct program *program;
	struct dependency *dependencies;
	bool *has_family; /* by the operation that stands for it */
	bool *is_named;	  /* of each operation */
	bool are_all;	  /* a value belongs to no event, so any may bear on it */
	bool are_exact;	  /* only results and exact counts are named, so time does not matter */
	uint64_t actors;  /* that they follow, or that act on them */
};

static struct event event_of(const struct op *open)
{
	return (struct event){ .open = *open,
			       .attr = op_attr(open, NULL).is,
			       .source = (enum source)open->arg[OPEN_SOURCE] };
}

static bool is_on_subject(const struct subjects *subjects, size_t op)
{
	uint32_t family = subjects->dependencies[op].family;

	return family != NO_OP && (subjects->are_all || subjects->has_family[family]);
}

static void note_value(struct subjects *subjects, struct value value)
{
	if (value.kind == VALUE_TID) {
		subjects->actors |= BIT(value.op);
		return;
	}

	const struct dependency *own = &subjects->dependencies[value.op];
	subjects->is_named[value.op] = true;
	subjects->are_exact &= value.kind == VALUE_RESULT ||
			       (value.kind == VALUE_WORD && ends_with(value.name, "count"));
	if (own->family != NO_OP)
		subjects->has_family[own->family] = true;
	else
		subjects->are_all |= value.kind == VALUE_WORD;
}

static void note_subject(struct subjects *subjects, const struct op *op)
{
	subjects->actors |= BIT(op->actor);
	if (op->kind != OP_OPEN)
		return;

	struct event event = event_of(op);
	int64_t target = op->arg[OPEN_TARGET];
	subjects->are_exact &= event_workload(&event) != OP_KINDS;
	if (op->attr.is.inherit || target == TARGET_ALL || op->arg[OPEN_CGROUP] != NONE)
		subjects->actors = UINT64_MAX;
	subjects->actors |= target >= 0 ? BIT(target) : 0;
}

static bool may_be_counted(const struct subjects *subjects, const struct op *work)
{
	const struct program *program = subjects->program;

	for_each(open, program) {
		if (open->kind != OP_OPEN ||
		    !is_on_subject(subjects, (size_t)(open - program->items)))
			continue;

		struct event event = event_of(open);
		if (event_workload(&event) == OP_KINDS ||
		    (event_is_for(&event, work) &&
		     (event.source != SOURCE_BREAKPOINT || program_has(program, OP_MODIFY) ||
		      open->arg[OPEN_WATCH] == work->arg[WORK_OBJECT])))
			return true;
	}
	return false;
}

/* Even the work of an actor that they do not follow: that it goes uncounted may be the point. */
static bool bears(const struct subjects *subjects, size_t index)
{
	const struct op *op = &subjects->program->items[index];

	if (subjects->is_named[index] || is_on_subject(subjects, index))
		return true;
	if (op_names_event(op))
		return false;
	if (op_is(op, IS_WORKLOAD))
		return may_be_counted(subjects, op);
	if (op_is(op, CHANGES_MACHINE) || op->kind == OP_REPLUG)
		return true;
	if (!(subjects->actors & BIT(arg_is_actor(op, 0) ? op->arg[0] : op->actor)))
		return false;
	return !subjects->are_exact || op->kind >= OP_FORK || op->kind == OP_ENABLE_OWN ||
	       op->kind == OP_DISABLE_OWN || op->kind == OP_FAIL_NTH;
}

/* Numbers names in the order in which they first appear. */
struct numbering {
	int64_t given[MAX_EVENTS], count;
};

static int64_t number_for(struct numbering *numbering, int64_t name)
{
	numbering->given[name] = numbering->given[name] ?: ++numbering->count;
	return numbering->given[name];
}

static void print_grounds(const struct subjects *subjects, size_t end, struct text *out)
{
	struct numbering events = { 0 }, actors = { 0 };

	for (size_t index = 0; index < end; index++) {
		struct op op = subjects->program->items[index];

		if (!bears(subjects, index))
			continue;
		text_add(out, "\n%" PRId64 " %d %d ", number_for(&actors, op.actor), op.signal,
			 op.race != 0);
		for (int arg = 0; arg < MAX_ARGS; arg++)
			if (arg_is_event(&op, arg) || arg_is_actor(&op, arg))
				op.arg[arg] = number_for(arg_is_event(&op, arg) ? &events : &actors,
							 op.arg[arg]);
		op_print(&op, out);
	}
}

/* The errno; or else the side on which it is wrong, since a time is never the same twice. */
static void print_outcome(const struct claim *claim, const struct trace *trace, struct text *out)
{
	const struct comparison *first = &claim->alternatives[0];
	int64_t seen = 0, bound = 0;

	sum_evaluate(&first->seen, trace, &seen);
	sum_evaluate(&first->bound, trace, &bound);
	text_add(out, "%d %" PRId64, seen < bound,
		 claim_is_about(claim, VALUE_RESULT) ? MIN(seen, 0) : !seen);
}

uint64_t grounds_of(const struct claim *claim, const struct program *program,
		    const struct trace *trace)
{
	AUTO_FREE struct dependency *dependencies = dependencies_of(program);
	AUTO_FREE bool *has_family = allocate(program->count), *is_named = allocate(program->count);
	struct subjects subjects = { program, dependencies, has_family, is_named,
				     .are_exact = true };
	struct racers racers = program_racers(program, &program->items[claim->op]);
	size_t end = MAX((size_t)(racers.items - program->items) + racers.count, claim->op + 1);
	struct values values = values_of(claim);
	AUTO(text) text = { 0 };

	while (end < program->count && program->items[end].signal)
		end++;
	for_each(value, &values)
		note_value(&subjects, *value);
	for (size_t op = 0; op < end; op++)
		if (op_is_raw(&program->items[op]) && dependencies[op].family != NO_OP)
			has_family[dependencies[op].family] = true;
	for (size_t op = 0; op < end; op++)
		if (is_named[op] || is_on_subject(&subjects, op))
			note_subject(&subjects, &program->items[op]);
	print_outcome(claim, trace, &text);
	print_grounds(&subjects, end, &text);
	return hash_string(text.data) ?: 1;
}
