#include "generators/work.h"

#include "generators/arguments.h"

enum {
	MOST_PAGES = 150,
	MOST_HANDLERS = 4,
	MOST_ROUNDS = 2, /* of rotation, each of which takes many milliseconds */
};

static int64_t hits_to_fill(struct draft *draft, const struct event *event, int64_t period)
{
	size_t size = sample_size(&event->attr, 1) ?: 64;

	return ((int64_t)(event->ring->size / size) * one_of(draft, 2, 3, 4, 4, 5) / 4 +
		between(draft, 0, 8)) *
	       period;
}

/* Just short of the next overflow, exactly to it, or some way past. */
static int64_t draw_hits(struct draft *draft, struct event *event, int actor)
{
	const struct child_event *child = event_child(event, actor);

	/* A frequency shows only over many. */
	if (event->attr.freq && chance(draft, 50))
		return MOST_HITS;
	if (!child->period || child->period > MOST_HITS / 4)
		return between(draft, 1, chance(draft, 85) ? 12 : 60);

	int64_t period = (int64_t)child->period,
		left = (int64_t)MIN(child->phase.left.most, MOST_HITS);
	if (event->ring && event->ring->size && period <= 2 && tends_to(draft, FILLS_RING))
		return hits_to_fill(draft, event, period);
	if (chance(draft, 20))
		return between(draft, 1, period);

	int64_t periods = one_of(draft, 0, 0, 1, 1, 2, 3, 5);
	if (event->event_limit && chance(draft, 50))
		periods += (int64_t)event->event_limit - 1;
	return left + periods * period + one_of(draft, -1, 0, 0, 1, period / 2);
}

static struct op draw_spin(struct draft *draft, const struct event *event, int actor)
{
	int64_t microseconds = one_of(draft, 20, 50, 100, 100, 200, 500);

	if (event && is_timer(&event->open) && is_sampling(event) && event->period) {
		int64_t period = (int64_t)(event->attr.freq ? 1000000 / event->period
							    : event->period / 1000);

		period = MIN(period, LONGEST_SPIN) * between(draft, 1, 6);
		microseconds += MIN(period, LONGEST_SPIN);
	}
	return op_with(OP_SPIN, actor, microseconds);
}

/* An access takes longer than a write, and tells more. */
static void draw_access(struct draft *draft, const struct event *event, struct op *op)
{
	bool samples_state = event->attr.sample_type > 2 * PERF_SAMPLE_STREAM_ID - 1 ||
			     event->attr.sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN);
	unsigned loads = event->attr.bp_type == HW_BREAKPOINT_R	   ? 85
			 : event->attr.bp_type == HW_BREAKPOINT_RW ? 50
								   : 8;

	if (op->kind == OP_WRITE && !chance(draft, op->arg[WORK_TIMES] > 60	? 2
						   : samples_state || loads > 8 ? 60
										: 8))
		return;
	op->kind = OP_ACCESS;
	if (chance(draft, loads))
		op->arg[ACCESS_BY] = ACCESS_LOAD;
	else if (offers(draft->features, FEATURE_COMPAT) && chance(draft, 20))
		op->arg[ACCESS_BY] = ACCESS_COMPAT;
}

struct op draw_work(struct draft *draft, struct event *event, int actor)
{
	enum op_kind kind = event ? event_workload(event) : OP_KINDS;

	if (kind == OP_KINDS)
		return event &&
				       (event->source == SOURCE_CONTEXT_SWITCHES ||
					starts_with(event->open.name, "sched/")) &&
				       chance(draft, 60)
			       ? op_new(OP_NAP, actor)
			       : draw_spin(draft, event, actor);

	int64_t hits = draw_hits(draft, event, actor);
	int64_t most = kind == OP_TOUCH ? MOST_PAGES : MOST_HITS;
	struct op op = op_with(kind, actor, MAX(MIN(hits, most), 1));

	/* Now and then where the breakpoint was, or never was. */
	if (event->source == SOURCE_BREAKPOINT)
		op.arg[WORK_OBJECT] = chance(draft, event->last_change == OP_MODIFY ? 30 : 3)
					      ? one_of(draft, event->open.arg[OPEN_WATCH], 0, 1)
					      : event->watch;
	if (event->source == SOURCE_BREAKPOINT)
		draw_access(draft, event, &op);
	if (kind == OP_CALL || kind == OP_PULSE)
		op.arg[WORK_OBJECT] = chance(draft, event->filter == NONE ? 15 : 50);
	return op;
}

static struct op draw_handler_op(struct draft *draft, struct handle handle)
{
	enum op_kind kind = (enum op_kind)one_of(draft, OP_PERIOD, OP_PERIOD, OP_PERIOD, OP_REFRESH,
						 OP_REFRESH, OP_READ, OP_READ, OP_ENABLE, OP_RESET,
						 OP_PEEK, OP_PAUSE, OP_ENABLE_OWN);

	if (chance(draft, 12))
		handle = find_descriptor(draft, pick_event(draft), BIT(handle.actor));
	if (kind == OP_PEEK)
		handle = find_handle(draft, OP_PEEK, handle.event, EVERYONE);
	return draw_change(draft, kind, handle);
}

/* Whether the model can follow the program to its end, where a handler really runs. */
static bool last_handler_runs(const struct draft *draft)
{
	struct model *trial = model_new(draft->features, &draft->program, NULL);

	model_advance(trial, draft->program.count);

	bool runs = !trial->is_lost && trial->predicted.items[draft->program.count - 1].progress;
	model_delete(trial);
	return runs;
}

static bool append_handler(struct draft *draft, struct handle handle, int signal)
{
	size_t first = draft->program.count;
	struct task_set task_set = draft->task_set;

	for (int64_t left = between(draft, 1, 3); left; left--) {
		struct op op = draw_handler_op(draft, handle);

		op.signal = (uint8_t)signal;
		if (!is_bound_to_fail(draft, &op))
			draft_append(draft, op);
	}
	if (draft->program.count > first && last_handler_runs(draft))
		return true;
	draft->program.count = first;
	draft->task_set = task_set;
	return false;
}

static void work_with_handlers(struct draft *draft, struct op op, struct event *event)
{
	struct handle handle = find_descriptor(draft, event, BIT(op.actor));

	/* Leave some work for after the handlers, to show what they did. */
	op.arg[WORK_TIMES] += between(draft, 5, 30);
	if (draft_append(draft, op) && handle.event)
		for (int signal = 1; signal <= MOST_HANDLERS; signal++)
			if (!append_handler(draft, handle, signal) || chance(draft, 35))
				break;
	draft_catch_up(draft);
}

static void switch_on(struct draft *draft, struct event *event, int actor)
{
	if (event_child(event, actor)->is_on == NO && watched_by(event) & BIT(actor))
		draft_add(draft, op_on(OP_ENABLE, find_descriptor(draft, event, EVERYONE), 0));
}

/* Work that an event must not see matters too, but it should not be all that there is. */
static void approach(struct draft *draft, struct event *event, int actor)
{
	const struct actor *state = &draft->model->actors[actor];

	if (event->last_change != OP_DISABLE && !event->attr.enable_on_exec && chance(draft, 25)) {
		switch_on(draft, event, actor);
		switch_on(draft, leader_of(event), actor);
	}
	if (event->cgroup != NONE && !cgroup_contains((enum cgroup)event->cgroup, state->cgroup) &&
	    chance(draft, 50))
		draft_add(draft, op_with(OP_JOIN, actor,
					 event->cgroup == CGROUP_A
						 ? one_of(draft, CGROUP_A, CGROUP_A_B, CGROUP_A_C)
						 : event->cgroup));
	/* Only that tells the cgroup's id. */
	if (event->ring && is_sampling(event) && event->attr.sample_type & PERF_SAMPLE_CGROUP &&
	    !program_has(&draft->program, OP_MAKE_CGROUP) && chance(draft, 30) &&
	    (state->cgroup != NONE || draft_add(draft, op_with(OP_JOIN, actor, CGROUP_D))))
		draft_add(draft, op_with(OP_MAKE_CGROUP, actor, state->cgroup));
	if (event->cpu != NONE && event->cpu != state->cpu && chance(draft, 50))
		draft_try(draft, op_with(OP_MOVE, actor, event->cpu));
}

static int64_t count_groups(const struct model *model)
{
	int64_t groups = 0;

	for_each_event(event, model)
		groups += event->shares_pmu && !event->leader;
	return groups;
}

void work_for(struct draft *draft, struct event *event, int actor)
{
	struct op op = draw_work(draft, event, actor);
	struct op clock = op_with(OP_CLOCK, actor, event->attr.clockid);
	bool is_timed = event->ring && event->attr.use_clockid &&
			event->attr.sample_type & PERF_SAMPLE_TIME;

	if (event->source == SOURCE_BPF_OUTPUT && draft->profile.changes[OP_BPF_OUTPUT])
		op = draw_change(draft, OP_BPF_OUTPUT, find_descriptor(draft, event, BIT(actor)));
	/* A period adapts at each tick too, which shows only while hits are few. */
	if (event->attr.freq && op_is(&op, IS_WORKLOAD) && !event->ever_counted.most &&
	    event->period < LOWEST_HZ && chance(draft, 60)) {
		struct op hit = op;

		hit.arg[WORK_TIMES] = 1;
		draft_add(draft, hit);
		draft_add(draft, op_with(OP_TICKS, actor, 3));
	}
	if (is_timed)
		draft_add(draft, clock);
	if (op_is(&op, IS_WORKLOAD) && event->signalled == actor &&
	    tends_to(draft, HANDLES_SIGNALS))
		work_with_handlers(draft, op, event);
	else
		draft_add(draft, op);
	if (op.kind != OP_SPIN && tends_to(draft, SPINS))
		draft_add(draft, draw_spin(draft, event, actor));
	if (event->was_multiplexed && offers(draft->features, FEATURE_ROTATION) &&
	    program_count(&draft->program, OP_TICKS) < MOST_ROUNDS && tends_to(draft, AWAITS_TURNS))
		draft_add(draft, op_with(OP_TICKS, actor, count_groups(draft->model) + 1));
	/* Only whole ticks show whether a throttled timer starts again. */
	if (event->ring && source_is_clock(event->source) && event->may_be_throttled &&
	    draft->model->sample_rate < USUAL_SAMPLE_RATE &&
	    !program_has(&draft->program, OP_TICKS))
		draft_add(draft, op_with(OP_TICKS, actor, 12));
	if (is_timed)
		draft_add(draft, clock);
	if (event->ring && tends_to(draft, KEEPS_DRAINING))
		draft_add(draft, op_on(OP_DRAIN, find_handle(draft, OP_DRAIN, event, EVERYONE), 0));
}

void work(struct draft *draft)
{
	struct event *event = draft->focus;

	/* A change shows in the event's group and in its neighbours, too. */
	if (!event || chance(draft, event->covers ? 25 : 90))
		event = pick_event(draft) ?: event;
	if (!event)
		return;

	uint64_t actors = chance(draft, 90) ? watched_by(event) : EVERYONE;
	if (event->signalled != NONE && actors & BIT(event->signalled) && chance(draft, 70))
		actors = BIT(event->signalled);

	if (draft->newcomer != NONE && chance(draft, 60))
		actors = BIT(draft->newcomer);
	draft->newcomer = NONE;

	int actor = prefer_actor(draft, actors);
	approach(draft, event, actor);
	work_for(draft, event, actor);
}
