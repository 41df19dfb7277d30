/* One actor closes every event, while on the other CPU the tasks that have them come and go. */
#include "generators/moves.h"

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
	for_each(event, &draft->model->events)
		leave_one_holder(draft, *event, closer);

	uint64_t others = task_set_ready(&draft->task_set) & ~BIT(closer);
	int cpu = draft->model->actors[closer].cpu;
	for_each_bit(actor, others)
		if (draft->model->actors[actor].cpu == cpu)
			draft_try(draft, op_with(OP_MOVE, actor, !cpu));

	draft->races++;
	for_each(event, &draft->model->events)
		append_on_event(draft, OP_CLOSE, *event, closer);
	for_each_bit(actor, others)
		append_bustle(draft, actor);
}
