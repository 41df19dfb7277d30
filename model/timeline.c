/* When each event may have run, and when it surely did. */
#include "model/internal.h"

/*
 * A CPU's events are taken off the PMU and put back, and their clock stops meanwhile, when an event
 * is installed or enabled, when cgroups switch, and for a task's pinned events.
 */
static bool may_have_holes(const struct model *model, const struct event *event)
{
	for_each_event(other, model)
		if (other->racers || (other->cgroup != NONE && other->cpu == event->cpu) ||
		    (other->task != NONE && other->attr.pinned))
			return true;
	return model->lingering.count;
}

/*
 * Where a CPU's hardware events have a context of their own, a cgroup switch takes the two
 * contexts in turn, and the cgroup's one clock runs on meanwhile.
 */
static bool switches_in_two_steps(const struct model *model, const struct event *event)
{
	for_each_event(other, model)
		if (other->cgroup != NONE && other->cpu == event->cpu &&
		    other->shares_pmu != event->shares_pmu)
			return model->ways.has_context_per_pmu;
	return false;
}

static void count_tasks(const struct model *model, const struct event *event,
			unsigned tasks[SPAN_KINDS])
{
	bool is_cpu_wide = event->task == NONE && event->cgroup == NONE;
	bool is_steady = is_cpu_wide && !may_have_holes(model, event);

	for_each_bit(actor, event->covers) {
		enum certainty enabled = child_is_enabled(event, actor);
		enum certainty runs = child_is_scheduled(event, actor);

		if (event->task != NONE) {
			runs = both(runs, event_is_placed(model, event, actor));
			if (model->task_set.stopped & BIT(actor))
				enabled = NO;
		} else if (!is_cpu_wide && !(cgroups_on(model, event->cpu) & BIT(event->cgroup))) {
			enabled = NO;
		} else if (!is_cpu_wide && switches_in_two_steps(model, event)) {
			runs = both(runs, MAYBE);
		}
		tasks[MAY_BE_ENABLED] += enabled != NO;
		tasks[MAY_BE_RUNNING] += enabled != NO && runs != NO;
		tasks[MAY_BE_WAITING] += enabled != NO && runs != YES;
		tasks[SURELY_ENABLED] += is_steady && enabled == YES;
		tasks[SURELY_RUNNING] += is_steady && enabled == YES && runs == YES;
	}
}

static struct span *open_span(struct event *event, enum span_kind kind)
{
	for (size_t i = event->spans[kind].count; i--;) {
		struct span *span = &event->spans[kind].items[i];

		if (span->is_open)
			return span;
		if (!span->is_leap)
			break;
	}
	return NULL;
}

/* A span holds the whole of the operations that open and close it; a sure one, neither. */
static void set_tasks(struct model *model, struct event *event, enum span_kind kind, unsigned tasks)
{
	struct span *open = open_span(event, kind);

	/* Between two races there is no moment to go by, so nothing becomes surer there. */
	if (model->program->items[model->now.op].race && (kind < SURELY_ENABLED ? !tasks : !open))
		return;
	if (open && tasks) {
		open->tasks = MAX(open->tasks, tasks);
	} else if (open) {
		open->is_open = false;
		open->to = model->now;
	} else if (tasks) {
		*vector_add(&event->spans[kind]) =
			(struct span){ .from = model->now, .tasks = tasks, .is_open = true };
	}
}

/* The event may wait for a moment, within the present operation. */
void timeline_pause(struct model *model, struct event *event)
{
	*vector_add(&event->spans[MAY_BE_WAITING]) =
		(struct span){ .from = model->now, .to = model->now, .tasks = 1, .is_leap = true };
}

void timeline_update(struct model *model, struct event *event)
{
	bool was_rescheduled = model->rescheduled_at == model->now.step;
	unsigned tasks[SPAN_KINDS] = { 0 };

	count_tasks(model, event, tasks);

	/* A cgroup's clock runs on while its events are off the PMU. */
	if (was_rescheduled && event->cgroup != NONE && tasks[MAY_BE_RUNNING])
		timeline_pause(model, event);
	for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++) {
		if (was_rescheduled && kind >= SURELY_ENABLED)
			set_tasks(model, event, kind, 0);
		set_tasks(model, event, kind, tasks[kind]);
	}
}

/* The actor has just spun. */
void timeline_prove(struct model *model, int actor)
{
	for_each_event(event, model)
		if (event->racers)
			return;
	for_each_event(event, model) {
		bool unless_in_error = event->is_on_unless_in_error && !event->event_limit &&
				       child_is_on(event, actor) != NO;

		if ((child_is_enabled(event, actor) != YES && !unless_in_error) ||
		    (event->task == NONE &&
		     (event->cgroup == NONE || event_is_placed(model, event, actor) != YES)))
			continue;

		enum certainty runs = both(child_is_scheduled(event, actor),
					   event_is_placed(model, event, actor));
		*vector_add(&event->proofs) =
			(struct proof){ model->now, runs == YES, unless_in_error };
	}
}

/* The enabled time may jump by as much as its context's clock has ever run. */
void timeline_leap(struct model *model, struct event *event)
{
	/*
	 * A CPU's context is older than the program. While it has another event, such as the
	 * watchdog's, perf_install_in_context() stamps one that is off with the clock's last
	 * update.
	 */
	struct span leap = {
		.to = model->now, .tasks = 1, .is_leap = true, .is_from_boot = event->task == NONE
	};

	*vector_add(&event->spans[MAY_BE_ENABLED]) = leap;
	*vector_add(&event->spans[MAY_BE_WAITING]) = leap;
}

/* The spans less those that had ended before the moment, which in a long program are most. */
static struct spans spans_since(const struct event *event, enum span_kind kind, struct moment from)
{
	struct spans recent = event->spans[kind];
	size_t first = recent.count;

	for (; first; first--) {
		const struct span *span = &recent.items[first - 1];

		if (!span->is_leap && !span->is_open && span->to.step < from.step)
			break;
	}
	if (first)
		recent = (struct spans){ recent.items + first, recent.count - first, 0 };
	return recent;
}

static bool clip(struct span *span, struct moment from, struct moment to)
{
	if (span->is_leap)
		return span->to.step >= from.step && span->to.step <= to.step;
	if (span->from.step > to.step || (!span->is_open && span->to.step < from.step))
		return false;
	if (span->from.step <= from.step)
		span->from = from;
	if (span->is_open || span->to.step >= to.step)
		span->to = to;
	return true;
}

static void add_whole(struct sum *time, const struct span *span)
{
	sum_add(time, span->tasks, value_of(VALUE_END, span->to.op));
	if (!span->is_from_boot)
		sum_add(time, -(int64_t)span->tasks, value_of(VALUE_BEGIN, span->from.op));
}

/* An upper bound on the time spent like that. False if there was none at all. */
bool timeline_longest(const struct event *event, enum span_kind kind, struct moment from,
		      struct moment to, struct sum *time)
{
	struct span whole = { .from = from, .to = to };
	struct spans spans = spans_since(event, kind, from);
	struct sum leaps = constant(0);

	*time = constant(0);
	for_each(stored, &spans) {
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
void timeline_shortest(const struct event *event, bool running, bool is_sound, struct moment from,
		       struct moment to, struct sum *time)
{
	*time = constant(0);
	if (from.step >= to.step)
		return;

	struct spans spans = spans_since(event, running ? SURELY_RUNNING : SURELY_ENABLED, from);
	for_each(stored, &spans) {
		struct span span = *stored;
		bool ended_in_time = !span.is_open && span.to.step <= to.step;

		if (!clip(&span, from, to) || span.from.step >= span.to.step ||
		    time->count >= MAX_TERMS / 2)
			continue;
		sum_add(time, 1, value_of(VALUE_BEGIN, ended_in_time ? stored->to.op : to.op));
		sum_add(time, -1, value_of(VALUE_END, span.from.op));
	}
	for_each_since(proof, &event->proofs, from)
		if (proof->at.step < to.step &&
		    (!proof->unless_in_error ||
		     (is_sound && proof->at.step > event->switched_at)) &&
		    (proof->was_running || !running) && time->count < MAX_TERMS / 2)
			sum_add(time, 1, word_of(proof->at.op, 0, "ran"));
}
