#include "generators/tail.h"

#include "generators/arguments.h"
#include "generators/work.h"

enum {
	TAIL_PERCENT = 75,
	SHORTEST_TAIL = 250, /* in quick calls */
	LONGEST_TAIL = 650,
	REMOTE_COST = 12, /* of a call that has to interrupt the other CPU */
	WORK_COST = 10,
};

/* Apart from the generator's, which goes by the same numbers. */
#define TAIL_SEED UINT64_C(0x636f6461)

static const unsigned usual_weights[OP_KINDS] = {
	[OP_ENABLE] = 24, [OP_RESET] = 4, [OP_ENABLE_OWN] = 3, [OP_PERIOD] = 3,
	[OP_REFRESH] = 2, [OP_PAUSE] = 1, [OP_ID] = 1,
};

static void follow(struct draft *draft)
{
	draft->model = model_new(draft->features, &draft->program, NULL);
	draft_catch_up(draft);
	for_each(op, &draft->program) {
		task_set_apply(&draft->task_set, op);
		draft->names = (int)MAX(draft->names, op_new_name(op) + 1);
	}
}

static int cost_of_call(const struct draft *draft, struct handle handle)
{
	const struct event *event = handle.event;
	int cpu = draft->model->actors[handle.actor].cpu;

	if (event->task == NONE)
		return event->cpu == cpu ? 1 : REMOTE_COST;
	for_each_bit(actor, draft->program.spins ? event->covers : 0)
		if (draft->model->actors[actor].cpu != cpu)
			return REMOTE_COST;
	return count_bits(event->covers) ?: 1;
}

/* A little, so that there is a count to lose. */
static void work_briefly(struct draft *draft, struct handle handle)
{
	struct op op = draw_work(draft, handle.event, handle.actor);

	op.arg[0] = MIN(op.arg[0], op.kind == OP_SPIN ? 50 : 4);
	draft_add(draft, op);
}

static void look_quickly(struct draft *draft, struct handle handle)
{
	if (handle.event->ring && chance(draft, 10))
		draft_add(draft,
			  op_on(OP_PEEK,
				find_handle(draft, OP_PEEK, handle.event, BIT(handle.actor)), 0));
	draft_try(draft, op_with(OP_READ, handle.actor, handle.name));
}

/* Changes and looks, by one actor on one event. Returns their cost. */
static int play_phrase(struct draft *draft, struct handle handle, const unsigned *weights,
		       unsigned looks)
{
	size_t before = draft->program.count;
	int cost = 1;

	for (int64_t left = between(draft, 1, 6); left; left--) {
		int kind = random_weighted(&draft->random, weights, OP_KINDS);

		draft_try(draft, draw_change(draft, (enum op_kind)kind, handle));
		if (chance(draft, 1)) {
			work_briefly(draft, handle);
			cost += WORK_COST;
		}
		if (chance(draft, looks))
			look_quickly(draft, handle);
	}
	return cost + (int)(draft->program.count - before) * cost_of_call(draft, handle);
}

static void play(struct draft *draft)
{
	int actor = find_descriptor(draft, pick_event(draft), EVERYONE).actor;
	unsigned weights[OP_KINDS], looks = (unsigned)one_of(draft, 15, 30, 60);

	if (actor == NONE)
		return;
	/* As with themes, leaving some out lets the rest meet more often. */
	for (int kind = 0; kind < OP_KINDS; kind++)
		weights[kind] = kind == OP_ENABLE || (usual_weights[kind] && chance(draft, 50))
					? usual_weights[kind]
					: 0;
	for (int64_t budget = between(draft, SHORTEST_TAIL, LONGEST_TAIL); budget > 0;) {
		struct handle handle = find_descriptor(draft, pick_event(draft), BIT(actor));

		budget -= handle.event ? play_phrase(draft, handle, weights, looks) : 1;
	}
	for_each_event(event, draft->model) {
		struct handle handle = find_descriptor(draft, event, BIT(actor));

		if (handle.event && !is_anchor(event))
			look_quickly(draft, handle);
	}
}

void add_tail(struct program *program, const struct features *features, struct random random)
{
	struct draft draft = draft_new(features, random);

	draft.program = *program;
	follow(&draft);
	if (!draft.model->is_lost && draft.names <= MOST_NAMES &&
	    draft.task_set.born < BIT(MOST_ACTORS))
		play(&draft);
	model_delete(draft.model);
	*program = draft.program;
}

void maybe_add_tail(struct program *program, const struct features *features, uint64_t seed,
		    uint64_t number)
{
	struct random random = random_new(seed ^ TAIL_SEED, number);

	if (random_percent(&random, TAIL_PERCENT))
		add_tail(program, features, random);
}
