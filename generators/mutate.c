/* A mutation edits the parent freely. Splicing that into a new draft then makes it valid. */
#include "generators/mutate.h"

#include <string.h>

#include "generators/actors.h"
#include "generators/fields.h"
#include "generators/races.h"
#include "generators/splice.h"

enum {
	LONGEST_PARENT = 120, /* that may still grow */
	MOST_COMPARISONS = 48,
};

struct surgery {
	struct draft draft;
	const struct areas *areas;
	const struct parents *parents;
	struct program edited; /* the parent */
	struct splice splice;
};

static size_t any_place(struct surgery *surgery, const struct program *program)
{
	return random_below(&surgery->draft.random, program->count);
}

static void remove_at(struct program *program, size_t index, size_t count)
{
	count = MIN(count, program->count - index);
	program->count -= count;
	memmove(&program->items[index], &program->items[index + count],
		(program->count - index) * sizeof(struct op));
}

static void shift(struct surgery *surgery, size_t from)
{
	struct program *program = &surgery->edited;
	struct op op = program->items[from];

	if (op.kind != OP_OPEN && chance(&surgery->draft, 60))
		remove_at(program, from, 1);

	size_t to = next_seam(program, (size_t)between(&surgery->draft, MAX((int64_t)from - 6, 0),
						       (int64_t)from + 6));
	op.race = op.signal = 0;
	program_add(program, &op);
	memmove(&program->items[to + 1], &program->items[to],
		(program->count - 1 - to) * sizeof(struct op));
	program->items[to] = op;
}

/* Opens matter most: all that follows works on them. */
static struct op *pick_for_change(struct surgery *surgery)
{
	struct program *program = &surgery->edited;
	bool wants_open = chance(&surgery->draft, 45);
	struct op *op = &program->items[any_place(surgery, program)];

	for (size_t tries = 0; wants_open && op->kind != OP_OPEN && tries < program->count; tries++)
		op = &program->items[any_place(surgery, program)];
	return op;
}

static void edit(struct surgery *surgery, enum mutation mutation)
{
	struct draft *draft = &surgery->draft;
	struct program *program = &surgery->edited;
	const struct coverage *compared = surgery->parents->compared;
	struct random *random = &draft->random;
	size_t index = any_place(surgery, program),
	       comparisons = compared ? compared->comparisons.count : 0;

	if (mutation == MUTATION_DELETE)
		remove_at(program, index, (size_t)one_of(draft, 1, 1, 1, 2, 4, 12));
	else if (mutation == MUTATION_SHIFT)
		shift(surgery, index);
	else if (mutation == MUTATION_OPERAND && comparisons)
		apply_operands(program,
			       compared->comparisons.items[random_below(random, comparisons)],
			       random);
	else if (mutation == MUTATION_FIELD || mutation == MUTATION_OPERAND)
		change_field(pick_for_change(surgery),
			     areas_sources(surgery->areas, draft->features), random);
}

static void insert_steps(struct surgery *surgery)
{
	struct draft *draft = &surgery->draft;
	struct profile *profile = &draft->profile;

	/* Another theme's moves, on the parent's kinds of event. */
	*profile = profile_draw(&draft->random, draft->features, surgery->areas);
	profile->most_events = (unsigned)draft->model->events.count + 1;
	for_each_event(event, draft->model)
		profile->sources[event->source] += is_anchor(event) ? 0 : 2;
	for (int64_t left = between(draft, 1, 3); left; left--)
		take_step(draft);
}

static void splice(struct surgery *surgery)
{
	const struct program *donor = surgery->parents->donor ?: surgery->parents->parent;
	struct splice splice = splice_new(donor);
	size_t first = next_seam(donor, any_place(surgery, donor));

	splice_copy(&surgery->draft, &splice, first,
		    next_seam(donor, first + (size_t)between(&surgery->draft, 2, 16)));
}

/* Splices one operation, as that of another actor, which is started if there is none. */
static size_t hand_over(struct surgery *surgery, size_t index)
{
	struct draft *draft = &surgery->draft;
	struct op *op = &surgery->edited.items[index];
	size_t end = next_seam(&surgery->edited, index + 1);
	int *stands_for = &surgery->splice.actors[op->actor % MOST_ACTORS], own = *stands_for;
	uint64_t others = own == NONE ? EVERYONE : ~BIT(own);

	if (!(task_set_ready(&draft->task_set) & others))
		start_child(draft, chance(draft, 70) ? OP_THREAD : OP_FORK);
	*stands_for = pick_actor(draft, others);
	splice_copy(draft, &surgery->splice, index, end);
	*stands_for = own;
	return end;
}

/* Splices a few operations as a race, every other one from the other CPU. */
static size_t make_race(struct surgery *surgery, size_t first)
{
	struct draft *draft = &surgery->draft;
	struct program *edited = &surgery->edited;
	size_t end = next_seam(edited, first + (size_t)between(draft, 2, 6));
	struct splice sides[2] = { surgery->splice, surgery->splice };
	int own = surgery->splice.actors[edited->items[first].actor % MOST_ACTORS];
	int rival = own == NONE ? NONE : find_rival(draft, pick_event(draft), own);

	if (rival == NONE)
		return first;
	for_each_in_array(actor, sides[1].actors)
		*actor = rival;
	draft->races++;
	append_racing(draft, op_with(OP_HOLD, chance(draft, 50) ? own : rival, 1));
	for (size_t i = first, side = random_below(&draft->random, 2); i < end; i++, side ^= 1) {
		struct op op = edited->items[i];

		op.signal = 0;
		op.race = 1;
		splice_one(draft, &sides[side], &op);
	}
	draft_catch_up(draft);
	return end;
}

/* Adds to the draft at that place in the parent. Returns where the parent goes on. */
static size_t operate(struct surgery *surgery, enum mutation mutation, size_t place)
{
	if (mutation == MUTATION_INSERT)
		insert_steps(surgery);
	else if (mutation == MUTATION_SPLICE)
		splice(surgery);
	else if (mutation == MUTATION_ACTOR && place < surgery->edited.count)
		return hand_over(surgery, place);
	else if (mutation == MUTATION_RACE && place < surgery->edited.count)
		return make_race(surgery, place);
	return place;
}

struct program mutate_by(enum mutation mutation, const struct features *features,
			 const struct areas *areas, const struct parents *parents,
			 struct random *random)
{
	struct surgery surgery = { .draft = draft_new(features, *random),
				   .areas = areas,
				   .parents = parents,
				   .edited = program_copy(parents->parent) };
	struct draft *draft = &surgery.draft;
	struct program *edited = &surgery.edited;

	if (edited->count)
		edit(&surgery, mutation);
	surgery.splice = splice_new(edited);
	draft->model = model_new(features, &draft->program, NULL);

	size_t place = next_seam(edited, edited->count ? 1 + any_place(&surgery, edited) : 0);
	splice_copy(draft, &surgery.splice, 0, place);
	splice_copy(draft, &surgery.splice, operate(&surgery, mutation, place), edited->count);
	draft->program.spins =
		count_bits(draft->task_set.born) > 1 && edited->spins != chance(draft, 5);

	model_delete(draft->model);
	program_free(edited);
	*random = draft->random;
	return draft->program;
}

struct program mutate(const struct features *features, const struct areas *areas,
		      const struct parents *parents, struct random *random)
{
	unsigned weights[MUTATIONS] = {
		[MUTATION_INSERT] = 30, [MUTATION_DELETE] = 10, [MUTATION_SPLICE] = 15,
		[MUTATION_FIELD] = 25,	[MUTATION_OPERAND] = 5, [MUTATION_ACTOR] = 5,
		[MUTATION_RACE] = 4,	[MUTATION_SHIFT] = 10,
	};
	struct program child = program_copy(parents->parent);
	struct parents latest = { &child, parents->donor, parents->compared };

	if (child.count > LONGEST_PARENT)
		weights[MUTATION_INSERT] = weights[MUTATION_SPLICE] = 0;
	for (uint64_t left = random_between(random, 1, 4); left; left--) {
		struct program next =
			mutate_by((enum mutation)random_weighted(random, weights, MUTATIONS),
				  features, areas, &latest, random);

		program_free(next.count ? &child : &next);
		if (next.count)
			child = next;
	}
	return child;
}

void keep_own_comparisons(struct coverage *coverage, const struct program *program)
{
	AUTO(program) trial = program_copy(program);
	struct random random = random_new(0, 0);
	size_t kept = 0;

	for_each(operands, &coverage->comparisons) {
		if (kept == MOST_COMPARISONS || !apply_operands(&trial, *operands, &random))
			continue;
		memcpy(trial.items, program->items, program->count * sizeof(struct op));
		coverage->comparisons.items[kept++] = *operands;
	}
	coverage->comparisons.count = kept;
}
