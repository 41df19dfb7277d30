/* When each event may have run, and when it surely did. */
#include "model/internal.h"

static bool cgroup_may_run(const struct model *model, const struct event *event)
{
	for_each_bit(actor, cast_ready(&model->cast))
		if (event_is_placed(model, event, actor) != NO)
			return true;
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		if (cgroup_contains((enum cgroup)event->cgroup, cgroup) &&
		    model->haunted[cgroup] >> event->cpu & 1)
			return true;
	return false;
}

static void count_tasks(const struct model *model, const struct event *event,
			unsigned tasks[SPAN_KINDS])
{
	bool is_cpu_wide = event->task == NONE && event->cgroup == NONE;

	for_each_bit(actor, event->covers) {
		enum certainty enabled = copy_is_enabled(event, actor);
		enum certainty runs = copy_is_scheduled(event, actor);

		if (event->task != NONE) {
			runs = both(runs, event_is_placed(model, event, actor));
			if (model->cast.stopped & BIT(actor))
				enabled = NO;
		} else if (!is_cpu_wide && !cgroup_may_run(model, event)) {
			enabled = NO;
		}
		tasks[MAY_BE_ENABLED] += enabled != NO;
		tasks[MAY_BE_RUNNING] += enabled != NO && runs != NO;
		tasks[MAY_BE_WAITING] += enabled != NO && runs != YES;
		tasks[SURELY_ENABLED] += is_cpu_wide && enabled == YES;
		tasks[SURELY_RUNNING] += is_cpu_wide && enabled == YES && runs == YES;
	}
}

/* A span holds the whole of the operations that open and close it. */
void timeline_update(struct model *model, struct event *event)
{
	bool is_between_races = model->program->items[model->now.op].race;
	unsigned tasks[SPAN_KINDS] = { 0 };

	count_tasks(model, event, tasks);

	/* While events are taken off the PMU and put back, a cgroup's clock does not stop. */
	if (event->cgroup != NONE && model->rescheduled_at == model->now.tick &&
	    tasks[MAY_BE_RUNNING])
		*vector_add(&event->spans[MAY_BE_WAITING]) = (struct span){
			.from = model->now, .to = model->now, .tasks = 1, .is_leap = true
		};
	for (int kind = 0; kind < SPAN_KINDS; kind++) {
		struct span *open = NULL;

		for (size_t i = event->spans[kind].count; i-- && !open;) {
			struct span *span = &event->spans[kind].items[i];

			if (span->is_open)
				open = span;
			else if (!span->is_leap)
				break;
		}
		/* Between two races there is no moment to go by, so nothing becomes surer there. */
		if (is_between_races && (kind < SURELY_ENABLED ? !tasks[kind] : !open))
			continue;
		if (open && tasks[kind]) {
			open->tasks = MAX(open->tasks, tasks[kind]);
		} else if (open) {
			open->is_open = false;
			open->to = model->now;
		} else if (tasks[kind]) {
			*vector_add(&event->spans[kind]) = (struct span){ .from = model->now,
									  .tasks = tasks[kind],
									  .is_open = true };
		}
	}
}

/* The actor has just spun. */
void timeline_prove(struct model *model, int actor)
{
	for_each_event(event, model)
	{
		if (copy_is_enabled(event, actor) != YES ||
		    (event->task == NONE &&
		     (event->cgroup == NONE || event_is_placed(model, event, actor) != YES)))
			continue;
		*vector_add(&event->proofs) =
			(struct proof){ model->now, event_follows(model, event, actor) == YES };
	}
}

/* The enabled time may jump by as much as its context's clock has ever run. */
void timeline_leap(struct model *model, struct event *event)
{
	struct span leap = { .from = { 0 }, .to = model->now, .tasks = 1, .is_leap = true };

	*vector_add(&event->spans[MAY_BE_ENABLED]) = leap;
	*vector_add(&event->spans[MAY_BE_WAITING]) = leap;
}

static bool clip(struct span *span, struct moment from, struct moment to)
{
	if (span->is_leap)
		return span->to.tick >= from.tick && span->to.tick <= to.tick;
	if (span->from.tick > to.tick || (!span->is_open && span->to.tick < from.tick))
		return false;
	if (span->from.tick <= from.tick)
		span->from = from;
	if (span->is_open || span->to.tick >= to.tick)
		span->to = to;
	return true;
}

static void add_whole(struct sum *time, const struct span *span)
{
	sum_add(time, span->tasks, value_of(VALUE_END, span->to.op));
	sum_add(time, -(int64_t)span->tasks, value_of(VALUE_BEGIN, span->from.op));
}

/* An upper bound on the time spent like that. False if there was none at all. */
bool timeline_longest(const struct event *event, enum span_kind kind, struct moment from,
		      struct moment to, struct sum *time)
{
	struct span whole = { .from = from, .to = to };
	struct sum leaps = constant(0);

	*time = constant(0);
	for_each(stored, &event->spans[kind]) {
		struct span span = *stored;

		if (!clip(&span, from, to))
			continue;
		add_whole(time, &span);
		if (span.is_leap)
			add_whole(&leaps, &span);
		else
			whole.tasks = MAX(whole.tasks, span.tasks);
	}

	/* Too many pieces to read: take the whole stretch. */
	if (time->count > MAX_TERMS / 2) {
		*time = leaps;
		add_whole(time, &whole);
	}
	return time->count;
}

/* A lower bound on the time strictly between two moments. */
void timeline_shortest(const struct event *event, bool running, struct moment from,
		       struct moment to, struct sum *time)
{
	*time = constant(0);
	if (from.tick >= to.tick || is_afflicted(event, QUIRK_CPU_CONTEXT_ASLEEP) ||
	    (event->leader && is_afflicted(event->leader, QUIRK_CPU_CONTEXT_ASLEEP)))
		return;
	for_each(stored, &event->spans[running ? SURELY_RUNNING : SURELY_ENABLED]) {
		struct span span = *stored;
		bool ended_in_time = !span.is_open && span.to.tick <= to.tick;

		if (!clip(&span, from, to) || span.from.tick >= span.to.tick ||
		    time->count >= MAX_TERMS / 2)
			continue;
		sum_add(time, 1, value_of(VALUE_BEGIN, ended_in_time ? stored->to.op : to.op));
		sum_add(time, -1, value_of(VALUE_END, span.from.op));
	}
	for_each(proof, &event->proofs)
		if (proof->at.tick > from.tick && proof->at.tick < to.tick &&
		    (proof->was_running || !running) && time->count < MAX_TERMS / 2)
			sum_add(time, 1, word_of(proof->at.op, 0, "ran"));
}
