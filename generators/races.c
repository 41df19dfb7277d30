#include "generators/races.h"

#include <poll.h>

#include "generators/actors.h"
#include "generators/arguments.h"
#include "generators/work.h"

void append_racing(struct draft *draft, struct op op)
{
	op.race = draft->races;
	if (!is_bound_to_fail(draft, &op))
		draft_append(draft, op);
}

int find_rival(struct draft *draft, struct event *event, int worker)
{
	int rival = find_descriptor(draft, event, ~BIT(worker) & watched_by(event)).actor;

	if (rival == NONE || chance(draft, 20))
		rival = find_descriptor(draft, event, ~BIT(worker)).actor;
	if (rival == NONE && start_child(draft, chance(draft, 70) ? OP_THREAD : OP_FORK))
		rival = find_descriptor(draft, event, ~BIT(worker)).actor;
	if (rival == NONE)
		return NONE;

	int cpu = draft->model->actors[worker].cpu;
	if (draft->model->actors[rival].cpu == cpu)
		draft_try(draft, op_with(OP_MOVE, rival, other_cpu(draft, rival)));
	return rival;
}

void append_on_event(struct draft *draft, enum op_kind kind, struct event *event, int actor)
{
	struct op op = draw_change(draft, kind, find_handle(draft, kind, event, BIT(actor)));

	/* The model has not seen this race yet, so it cannot say which way to switch. */
	if (kind == OP_ENABLE || kind == OP_DISABLE)
		op.kind = (uint8_t)kind;
	append_racing(draft, op);
}

static void append_meddling(struct draft *draft, struct event *event, int actor, bool only_looks)
{
	int64_t kind = one_of(draft, OP_READ, OP_READ, OP_READ, OP_PEEK);

	if (kind == OP_PEEK && !find_handle(draft, OP_PEEK, event, BIT(actor)).event)
		kind = tends_to(draft, READS_BY_BPF) ? OP_BPF_READ : OP_READ;
	if (!only_looks && chance(draft, 60))
		kind = one_of(draft, OP_ENABLE, OP_ENABLE, OP_ENABLE, OP_DISABLE, OP_DISABLE,
			      OP_RESET, OP_PERIOD, OP_REFRESH, OP_ENABLE_OWN);
	append_on_event(draft, (enum op_kind)kind, event, actor);
}

void append_work(struct draft *draft, struct event *event, int worker)
{
	struct op op = draw_work(draft, event, worker);

	/* Long enough for the rival to arrive in the middle. */
	if (op_is(&op, IS_WORKLOAD))
		op.arg[WORK_TIMES] += between(draft, 10, 60);
	append_racing(draft, op);
}

bool race_tamely(struct draft *draft)
{
	struct event *event = draft->focus;
	int worker = prefer_actor(draft, watched_by(event));
	int rival = find_rival(draft, event, worker);
	bool only_looks = chance(draft, 55);

	if (rival == NONE)
		return false;
	draft->races++;
	if (chance(draft, 20))
		append_racing(draft, op_with(OP_HOLD, chance(draft, 70) ? rival : worker, 1));
	for (int64_t left = between(draft, 1, 2); left; left--) {
		append_work(draft, event, worker);
		if (chance(draft, 30))
			append_meddling(draft, event, worker, only_looks);
		if (chance(draft, 10))
			append_racing(draft, op_new(OP_NAP, worker));
	}
	for (int64_t left = between(draft, 2, 6); left; left--) {
		append_meddling(draft, event, rival, only_looks);
		if (chance(draft, 20))
			append_racing(draft, op_with(OP_SPIN, rival, one_of(draft, 10, 50, 200)));
	}
	draft_catch_up(draft);
	return true;
}

/* One actor blocks in poll, and the other looks whether its work has woken it. */
bool race_with_sleeper(struct draft *draft, struct event *event)
{
	int worker = prefer_actor(draft, watched_by(event));
	int sleeper = event->ring && event->attr.wakeup_events &&
				      event_workload(event) != OP_KINDS &&
				      event_follows(draft->model, event, worker) == YES
			      ? find_rival(draft, event, worker)
			      : NONE;
	struct op look = op_with(OP_ASLEEP, worker, sleeper),
		  work = draw_work(draft, event, worker);

	if (sleeper == NONE || task_set_objection(&draft->task_set, &look))
		return false;

	/* Enough for a wakeup, or else the sleeper takes long. */
	uint64_t samples = event->attr.wakeup_events /
				   (event->attr.watermark ? sample_head_size(&event->attr, 1) : 1) +
			   1;
	work.arg[WORK_TIMES] = (int64_t)MIN(
		MIN(event_child(event, worker)->period, MOST_HITS) * samples, MOST_HITS);
	if (work.arg[WORK_TIMES] % MOST_HITS == 0)
		return false;
	draft_add(draft, op_on(OP_POLL, find_descriptor(draft, event, BIT(sleeper)), POLLIN));
	draft->races++;
	append_on_event(draft, OP_AWAIT, event, sleeper);
	look.arg[1] = true;
	append_racing(draft, look);
	append_racing(draft, work);
	look.arg[1] = false;
	append_racing(draft, look);
	draft_catch_up(draft);
	return true;
}
