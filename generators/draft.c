#include "generators/draft.h"

struct draft draft_new(const struct features *features, struct random random)
{
	struct draft draft = {
		.features = features, .random = random, .task_set = task_set_new(), .newcomer = NONE
	};

	draft.task_set.unprivileged = omits(features, OMIT_PRIVILEGE);
	return draft;
}

bool draft_append(struct draft *draft, struct op op)
{
	if (op.actor >= MOST_ACTORS || op_needs(&op) & ~draft->features->offered ||
	    op_omission(draft->features, &op) != NONE || task_set_objection(&draft->task_set, &op))
		return false;
	program_add(&draft->program, &op);
	if (op.race && !model_can_follow_race(draft->model)) {
		draft->program.count--;
		return false;
	}
	task_set_apply(&draft->task_set, &op);
	return true;
}

void draft_catch_up(struct draft *draft)
{
	model_advance(draft->model, draft->program.count);
}

bool draft_add(struct draft *draft, struct op op)
{
	if (!draft_append(draft, op))
		return false;
	draft_catch_up(draft);
	return true;
}

bool is_bound_to_fail(struct draft *draft, const struct op *op)
{
	return op->actor >= MOST_ACTORS || model_expect(draft->model, op).must_fail;
}

bool draft_try(struct draft *draft, struct op op)
{
	return !is_bound_to_fail(draft, &op) && draft_add(draft, op);
}

/* A handle's actor of NONE gives an operation that no draft takes. */
struct op op_on(enum op_kind kind, struct handle handle, int64_t value)
{
	struct op op = op_with(kind, handle.actor, handle.name);

	op.arg[ARG_VALUE] = value;
	return op;
}

bool chance(struct draft *draft, unsigned percent)
{
	return random_percent(&draft->random, percent);
}

bool tends_to(struct draft *draft, enum habit habit)
{
	return chance(draft, draft->profile.habits[habit]);
}

int64_t between(struct draft *draft, int64_t low, int64_t high)
{
	return low + (int64_t)random_below(&draft->random, (uint64_t)(high - low) + 1);
}

uint64_t some_of(struct draft *draft, uint64_t bits, unsigned percent)
{
	uint64_t some = 0;

	for_each_bit(bit, bits)
		some |= chance(draft, percent) ? BIT(bit) : 0;
	return some;
}

int64_t pick_number(struct draft *draft, const int64_t *numbers, size_t count)
{
	return numbers[random_below(&draft->random, count)];
}

int pick_actor(struct draft *draft, uint64_t actors)
{
	const struct program *program = &draft->program;
	int last = program->count ? program->items[program->count - 1].actor : 0;

	actors &= task_set_ready(&draft->task_set);
	if (actors & BIT(last) && chance(draft, 35))
		return last;
	return random_bit_of(&draft->random, actors);
}

int prefer_actor(struct draft *draft, uint64_t actors)
{
	return pick_actor(draft, actors & task_set_ready(&draft->task_set) ?: EVERYONE);
}

int any_cpu(struct draft *draft)
{
	return (int)between(draft, 0,
			    offers(draft->features, FEATURE_SECOND_CPU) +
				    offers(draft->features, FEATURE_THIRD_CPU));
}

int other_cpu(struct draft *draft, int actor)
{
	int cpu = draft->model->actors[actor].cpu;

	return cpu != 2 && offers(draft->features, FEATURE_THIRD_CPU) && chance(draft, 25) ? 2
											   : !cpu;
}

uint64_t watched_by(const struct event *event)
{
	return event && event->task != NONE ? event->covers : EVERYONE;
}

bool is_anchor(const struct event *event)
{
	return event->source == SOURCE_DUMMY && event->attr.disabled && !event->attr.read_format;
}

struct event *pick_event(struct draft *draft)
{
	struct event *picked = NULL;
	uint64_t seen = 0;

	for_each_event(event, draft->model)
		if (!is_anchor(event) && !random_below(&draft->random, ++seen))
			picked = event;
	return picked;
}

struct handle find_handle(struct draft *draft, enum op_kind kind, struct event *event,
			  uint64_t actors)
{
	__auto_type event_named =
		op_specs[kind].traits & ON_MAPPING ? model_mapped_event : model_event;
	uint64_t names[MOST_ACTORS] = { 0 }, holders = 0;

	for_each_bit(actor, event ? actors & task_set_ready(&draft->task_set) : 0) {
		for (int name = 0; name < draft->names; name++)
			names[actor] |=
				event_named(draft->model, actor, name) == event ? BIT(name) : 0;
		holders |= names[actor] ? BIT(actor) : 0;
	}
	if (!holders)
		return (struct handle){ .actor = NONE };

	int actor = pick_actor(draft, holders);
	return (struct handle){ event, actor, random_bit_of(&draft->random, names[actor]) };
}

struct handle find_descriptor(struct draft *draft, struct event *event, uint64_t actors)
{
	return find_handle(draft, OP_READ, event, actors);
}

int64_t symbol_at_random(const struct symbol *symbols, struct random *random)
{
	uint64_t count = 0;

	while (symbols[count].word)
		count++;
	return symbols[random_below(random, count)].value;
}

int64_t draw_argument(struct draft *draft, const struct arg_spec *spec)
{
	if (spec->is_optional && chance(draft, 70))
		return spec->usual;
	switch (spec->type) {
	case ARG_IS_EVENT:
		return between(draft, 0, MAX(draft->names - 1, 0));
	case ARG_IS_NEW_EVENT:
		return draft->names;
	case ARG_IS_ACTOR:
		return spec->symbols && chance(draft, 30)
			       ? symbol_at_random(spec->symbols, &draft->random)
			       : random_bit_of(&draft->random, draft->task_set.born);
	case ARG_IS_NEW_ACTOR:
		return count_bits(draft->task_set.born);
	case ARG_IS_NUMBER: {
		int64_t number = one_of(draft, 0, 0, 1, 1, 1, 2, 2, 4, 8, 16, 50);

		return MAX(MIN(number, spec->most), spec->least);
	}
	case ARG_IS_SWITCH:
		return 1;
	case ARG_IS_CHOICE:
		return symbol_at_random(spec->symbols, &draft->random);
	case ARG_IS_BITS:
		return (int64_t)some_of(draft, symbols_mask(spec->symbols), 30);
	default:
		return 0;
	}
}

uint64_t watched_variables(const struct model *model)
{
	uint64_t watched = 0;

	for_each_event(event, model)
		if (event->source == SOURCE_BREAKPOINT)
			watched |= BIT(event->watch);
	for_each(event, &model->lingering)
		if ((*event)->source == SOURCE_BREAKPOINT)
			watched |= BIT((*event)->watch);
	return watched;
}

int free_watch(struct draft *draft)
{
	int watch = next_bit(~watched_variables(draft->model), 0);

	return watch < WATCHED_VARIABLES ? watch : NONE;
}
