#include "generators/splice.h"

#include "generators/attributes.h"
#include "generators/novelties.h"

enum {
	MOST_RING_PAGES = 16
};

struct splice splice_new(const struct program *source)
{
	struct splice splice = { .source = source };

	for_each_in_array(event, splice.events)
		*event = NONE;
	for_each_in_array(actor, splice.actors)
		*actor = NONE;
	for (int watch = 0; watch < WATCHED_VARIABLES; watch++)
		splice.watches[watch] = watch;
	splice.events[NEVER_OPENED] = NEVER_OPENED;
	splice.actors[0] = 0;
	return splice;
}

size_t next_seam(const struct program *program, size_t index)
{
	const struct op *ops = program->items;

	while (index && index < program->count &&
	       (ops[index].signal || (ops[index].race && ops[index].race == ops[index - 1].race)))
		index++;
	return MIN(index, program->count);
}

static int actor_for(struct draft *draft, struct splice *splice, int64_t name)
{
	if (name >= MOST_ACTORS)
		return NONE;
	if (splice->actors[name] == NONE)
		splice->actors[name] = pick_actor(draft, EVERYONE);
	return splice->actors[name];
}

static int event_for(struct draft *draft, struct splice *splice, int actor, int64_t name)
{
	if (name >= MOST_NAMES)
		return NONE;
	if (splice->events[name] == NONE) {
		struct handle handle = find_descriptor(draft, pick_event(draft), BIT(actor));

		splice->events[name] = handle.event ? handle.name : NONE;
	}
	return splice->events[name];
}

static bool translate_argument(struct draft *draft, struct splice *splice, struct op *op, int arg)
{
	int64_t *value = &op->arg[arg];

	switch (op_spec(op)->args[arg].type) {
	case ARG_IS_NEW_EVENT:
		return *value < NEVER_OPENED && (*value = draft->names) < NEVER_OPENED;
	case ARG_IS_NEW_ACTOR:
		return *value < MOST_ACTORS &&
		       (*value = count_bits(draft->task_set.born)) < MOST_ACTORS;
	case ARG_IS_EVENT:
		return *value < 0 || (*value = event_for(draft, splice, op->actor, *value)) != NONE;
	case ARG_IS_ACTOR:
		return *value < 0 || (*value = actor_for(draft, splice, *value)) != NONE;
	default:
		return true;
	}
}

static bool translate_watch(struct draft *draft, struct splice *splice, struct op *op)
{
	uint64_t taken = watched_variables(draft->model);

	if (op->kind == OP_WRITE || op->kind == OP_ACCESS || op->kind == OP_MODIFY)
		op->arg[WORK_OBJECT] = splice->watches[op->arg[WORK_OBJECT]];
	if (op->kind == OP_MODIFY) {
		const struct event *event =
			model_event(draft->model, op->actor, op->arg[ARG_EVENT]);

		return !event || event->watch == op->arg[MODIFY_WATCH] ||
		       !(taken & BIT(op->arg[MODIFY_WATCH]));
	}
	if (op->kind != OP_OPEN || op->arg[OPEN_SOURCE] != SOURCE_BREAKPOINT)
		return true;

	/* In a race the model cannot say which variables are taken. */
	int *watch = &splice->watches[op->arg[OPEN_WATCH]];
	if (op->race || free_watch(draft) == NONE)
		return false;
	if (taken & BIT(*watch))
		*watch = free_watch(draft);
	op->arg[OPEN_WATCH] = *watch;
	return true;
}

_Static_assert((int)WORK_OBJECT == MODIFY_WATCH, "translate_watch() takes them for one");

static bool translate(struct draft *draft, struct splice *splice, struct op *op)
{
	int actor = actor_for(draft, splice, op->actor);

	if (actor == NONE)
		return false;
	op->actor = (uint8_t)actor;
	for (int arg = 0; arg < MAX_ARGS; arg++)
		if (!translate_argument(draft, splice, op, arg))
			return false;
	return translate_watch(draft, splice, op);
}

static bool is_bearable_period(const struct op *open, uint64_t period)
{
	return !is_timer(open) || (open->attr.is.freq ? period <= HIGHEST_FREQUENCY
						      : !period || period >= SHORTEST_TIMER);
}

static bool is_bearable_on_event(struct draft *draft, const struct op *op)
{
	const struct event *event = model_event(draft->model, op->actor, op->arg[ARG_EVENT]);

	switch (op->kind) {
	case OP_PERIOD:
		return event && is_bearable_period(&event->open, (uint64_t)op->arg[ARG_VALUE]);
	case OP_IOCTL:
		return raw_ioctl_is_bearable(draft, op);
	case OP_ASYNC:
		return event && !signals_feed_back(&event->open);
	case OP_MMAP:
		return op->arg[MMAP_PAGES] <= MOST_RING_PAGES &&
		       !model_mapped_event(draft->model, op->actor, op->arg[ARG_EVENT]);
	default:
		return !op_is(op, ON_MAPPING) ||
		       model_mapped_event(draft->model, op->actor, op->arg[ARG_EVENT]);
	}
}

static bool is_bearable(struct draft *draft, const struct op *op)
{
	switch (op->kind) {
	case OP_OPEN:
		return is_bearable_period(op, op->attr.is.sample_period) &&
		       !(op->attr.is.sigtrap && signals_feed_back(op));
	case OP_SPIN:
		return op->arg[0] <= 2 * (int64_t)LONGEST_SPIN;
	case OP_TICKS:
		return op->arg[0] <= 2 * (int64_t)MAX_MEMBERS;
	case OP_EXEC:
		return program_count(&draft->program, OP_EXEC) < MOST_EXECS;
	case OP_HOTPLUG:
	case OP_REPLUG:
		return program_count(&draft->program, op->kind) < MOST_HOTPLUGS;
	case OP_AWAIT: /* only a rival can end it in good time */
		return op->race;
	case OP_DROP_PRIVILEGE:
		return op->actor != 0;
	default:
		if (op_is(op, IS_WORKLOAD))
			return op->arg[WORK_TIMES] <= 2 * (int64_t)MOST_HITS;
		return !op_is_on_event(op) || is_bearable_on_event(draft, op);
	}
}

static void note_new_names(struct draft *draft, struct splice *splice, const struct op *original,
			   const struct op *copy)
{
	for (int arg = 0; arg < MAX_ARGS; arg++) {
		enum arg_type type = op_spec(copy)->args[arg].type;

		if (type == ARG_IS_NEW_EVENT)
			splice->events[original->arg[arg]] = draft->names++;
		else if (type == ARG_IS_NEW_ACTOR)
			splice->actors[original->arg[arg]] = (int)copy->arg[arg];
	}
}

void splice_one(struct draft *draft, struct splice *splice, const struct op *original)
{
	struct op op = *original;

	if (!translate(draft, splice, &op))
		return;
	if (op.kind == OP_OPEN)
		drop_what_is_lacking(draft->features, &op);
	op.race = op.race ? draft->races : 0;
	op.pin = 0;
	/* The model may be behind in a race, and the call succeed after all. */
	if ((is_bearable(draft, &op) || (!op.race && is_bound_to_fail(draft, &op))) &&
	    draft_append(draft, op))
		note_new_names(draft, splice, original, &op);
}

void splice_copy(struct draft *draft, struct splice *splice, size_t first, size_t end)
{
	while (first < end) {
		size_t seam = next_seam(splice->source, first + 1);

		draft->races += splice->source->items[first].race != 0;
		for (; first < seam; first++)
			splice_one(draft, splice, &splice->source->items[first]);
		draft_catch_up(draft);
	}
}
