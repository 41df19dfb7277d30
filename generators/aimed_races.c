#include "generators/aimed_races.h"

#include "generators/races.h"

/* An exec or a hotplug takes as long as a dozen of the others. */
static const unsigned weights[OP_KINDS] = {
	[OP_CLOSE] = 12, [OP_MMAP] = 8,	   [OP_MUNMAP] = 8,  [OP_SET_OUTPUT] = 8, [OP_OPEN] = 6,
	[OP_ENABLE] = 4, [OP_DISABLE] = 4, [OP_RESET] = 1,   [OP_PERIOD] = 2,	  [OP_REFRESH] = 2,
	[OP_READ] = 4,	 [OP_POLL] = 2,	   [OP_EXIT] = 12,   [OP_FORK] = 6,	  [OP_THREAD] = 4,
	[OP_EXEC] = 4,	 [OP_MOVE] = 3,	   [OP_HOTPLUG] = 1, [OP_REMAP] = 2,	  [OP_FDINFO] = 2,
};

static void append_kind(struct draft *draft, enum op_kind kind, struct event *event, int actor)
{
	switch (kind) {
	case OP_OPEN:
		append_open(draft, actor);
		break;
	case OP_FORK:
	case OP_THREAD:
		if (count_bits(draft->task_set.born) < MOST_ACTORS)
			append_racing(draft,
				      op_with(kind, actor, count_bits(draft->task_set.born)));
		break;
	case OP_MOVE:
		append_racing(draft, op_with(kind, actor, other_cpu(draft, actor)));
		break;
	case OP_EXIT:
	case OP_EXEC:
	case OP_HOTPLUG:
		append_racing(draft, op_new(kind, actor));
		break;
	default:
		append_on_event(draft, kind, event, actor);
	}
}

static void append_one(struct draft *draft, struct event *event, int actor)
{
	size_t before = draft->program.count;

	for (int attempt = 0; attempt < 8 && draft->program.count == before; attempt++)
		append_kind(draft, (enum op_kind)random_weighted(&draft->random, weights, OP_KINDS),
			    event, actor);
}

/* Windows last from a few instructions to a whole exec, so every order of magnitude gets a turn. */
static void append_delay(struct draft *draft, int actor)
{
	int64_t most = INT64_C(1) << between(draft, 0, 11);

	append_racing(draft, op_with(OP_SPIN, actor, between(draft, (most + 1) / 2, most)));
}

/* So that a close in the race is the last one, which frees the event. */
static void leave_one_holder(struct draft *draft, struct event *event, int holder)
{
	uint64_t others = ~task_set_threads_of(&draft->task_set, holder);

	for (struct handle handle; (handle = find_descriptor(draft, event, others)).event;)
		if (!draft_add(draft, op_with(OP_CLOSE, handle.actor, handle.name)))
			break;
}

bool race_pair(struct draft *draft)
{
	struct event *event = pick_event(draft);
	int target = prefer_actor(draft, watched_by(event));
	int rival = find_rival(draft, event, target);

	if (rival == NONE)
		return false;
	if (chance(draft, 50))
		leave_one_holder(draft, event, rival);
	draft->races++;
	if (chance(draft, 85))
		append_delay(draft, chance(draft, 50) ? target : rival);
	append_one(draft, event, target);
	append_one(draft, event, rival);
	draft->focus = event;
	draft_catch_up(draft);
	return true;
}

static void append_bustle(struct draft *draft, int actor)
{
	for (int64_t left = between(draft, 1, 3); left; left--) {
		int64_t kind = one_of(draft, OP_SPIN, OP_SPIN, OP_TRY_FORK, OP_TRY_FORK, OP_NAP);

		if (kind == OP_SPIN)
			append_delay(draft, actor);
		else
			append_racing(draft, op_new((enum op_kind)kind, actor));
	}
	if (chance(draft, 30))
		append_racing(draft, op_new(chance(draft, 80) ? OP_EXIT : OP_EXEC, actor));
}

void race_teardown(struct draft *draft)
{
	struct event *watched = pick_event(draft);
	int closer = find_rival(draft, watched, prefer_actor(draft, watched_by(watched)));

	if (closer == NONE)
		return;
	for_each_event(event, draft->model)
		leave_one_holder(draft, event, closer);

	uint64_t others = task_set_ready(&draft->task_set) & ~BIT(closer);
	int cpu = draft->model->actors[closer].cpu;
	for_each_bit(actor, others)
		if (draft->model->actors[actor].cpu == cpu)
			draft_try(draft, op_with(OP_MOVE, actor, other_cpu(draft, actor)));

	draft->races++;
	for_each_event(event, draft->model)
		append_on_event(draft, OP_CLOSE, event, closer);
	for_each_bit(actor, others)
		append_bustle(draft, actor);
}
