/* The hits that come of other things than a workload. */
#include "model/hook.h"

enum certainty event_hears(struct model *model, struct event *event, int actor)
{
	return both(ask_bugs(model, SEES_HIT, event, actor, event_follows(model, event, actor)),
		    event->may_be_stopped ? MAYBE : YES);
}

/* Most sources count things that no program controls. */
void count_noise(struct model *model, bool anyone_faults)
{
	for_each_event(event, model) {
		if (event->is_raw)
			signal_anyhow(model, event);
		for_each_bit(actor, event->covers) {
			if (!may_count_noise(model, event, actor, anyone_faults))
				continue;
			lose_event_limit(model, event);
			event_hit(model, event, actor, ANY_NUMBER, 0);
		}
	}
}

/* The actor enters execve(). Where the hit falls in the event's period is not followed. */
void count_exec(struct model *model, int actor)
{
	for_each_event(event, model) {
		if (!may_count_exec(model, event, actor))
			continue;
		lose_event_limit(model, event);
		event_child(event, actor)->period = 0;
		event_hit(model, event, actor, (struct range){ 0, 1 }, 0);
	}
}

static bool is_tracepoint(const struct event *event, const char *name)
{
	return event->source == SOURCE_TRACEPOINT && strcmp(event->open.name, name) == 0;
}

/* perf_tp_event_target_task() finds the leaders of this PMU that are bound to the waker's CPU. */
static bool counts_own_wakeup(const struct model *model, const struct event *event, int actor)
{
	const struct mailbox *mailbox = &model->actors[actor].mailbox;

	return model->program->items[model->now.op].kind == OP_NAP &&
	       is_tracepoint(event, "sched/sched_wakeup") && is_about_its_task(event) &&
	       !event->was_ever_member && !event->has_moved && !event->attr.sigtrap &&
	       !mailbox->overflows.most && !mailbox->traps.most;
}

static bool may_be_filtered(const struct model *model, const struct event *event)
{
	for_each_event(other, model)
		if (other->has_bpf && source_is_tracing(event->source))
			return true;
	return event->filter != NONE || model->lingering.count;
}

/* The actor has been switched out and in, and perhaps to the other CPU. */
void count_switch(struct model *model, int actor, bool migrates)
{
	sideband(model, actor, PERF_RECORD_SWITCH, (struct range){ migrates ? 1 : 2, UNBOUNDED });
	for_each_event(event, model) {
		bool sees = event->source == SOURCE_CONTEXT_SWITCHES ||
			    (event->source == SOURCE_CPU_MIGRATIONS && migrates &&
			     event->cpu == NONE) ||
			    ((is_tracepoint(event, "sched/sched_switch") ||
			      counts_own_wakeup(model, event, actor)) &&
			     !may_be_filtered(model, event));

		if (sees && !event->attr.exclude_kernel && event_hears(model, event, actor) == YES)
			event_hit(model, event, actor, (struct range){ 1, UNBOUNDED }, 0);
	}
}

/* Nothing but throttling keeps it from sampling once in each tick. */
static bool is_quick_timer(const struct model *model, struct event *event, int actor)
{
	const struct perf_attr *attr = &event->attr;

	return source_is_clock(event->source) && is_sampling(event) && !event->period_is_unknown &&
	       (attr->freq ? event->period >= HIGHEST_HZ : event->period <= SECOND / HIGHEST_HZ) &&
	       !attr->exclude_user && !attr->exclude_kernel && event->children_ever == 1 &&
	       group_size(model, event) == 1 && event_child(event, actor)->drops_samples == NO;
}

/*
 * Timers fire in order. So within three whole ticks, the kernel's own has unthrottled such an
 * event, and the event's has then run out.
 */
void count_ticks(struct model *model, const struct op *ticks)
{
	struct value whole = word_of(model->now.op, 0, "ticks");
	struct range due = { (uint64_t)ticks->arg[0] / 3, UNBOUNDED };
	int64_t seen = ticks->arg[0];
	bool matters = false;

	if (model->premises.count >= MAX_PREMISES / 2 ||
	    (model->trace && value_evaluate(whole, model->trace, &seen) && seen < ticks->arg[0]))
		return;
	for_each_event(event, model) {
		if (event->attr.freq && !event->hits_before_tick && event->ever_counted.least &&
		    seen > 1 && event_hears(model, event, ticks->actor) == YES &&
		    ask_bugs(model, TICK_ADAPTS, event, ticks->actor, YES) == YES) {
			event->hits_before_tick = event->ever_counted.most;
			matters = true;
		}
		if (!is_quick_timer(model, event, ticks->actor) ||
		    ask_bugs(model, SEES_HIT, event, ticks->actor,
			     event_follows(model, event, ticks->actor)) != YES)
			continue;
		ring_write(model, event, PERF_RECORD_SAMPLE, due, NULL);
		signal_overflows(model, event, ticks->actor, due);
		matters = true;
	}
	if (matters)
		premises_add(&model->premises, whole, IS_AT_LEAST, seen);
}

/* A sample with no overflow, and no count. */
void output_by_bpf(struct model *model, struct event *event, int actor)
{
	struct burst burst = sample_burst(model, event, actor);

	burst.count = 1;
	if (!is_sampling(event) || event->attr.defer_callchain)
		group_give_up(model, event, BLIND_UNKNOWN_EVENT);
	if (event->ring)
		event->ring->sole_cause.event = NULL;
	ring_write(model, event, PERF_RECORD_SAMPLE, exactly(1), &burst);
	signal_perhaps(model, event);
}

/* The actor has spun in user space. */
void count_cycles(struct model *model, int actor)
{
	for_each_event(event, model) {
		const struct perf_attr *attr = &event->attr;

		/* A sampling event may be throttled. */
		if (counters_for(event) && counts_cycles(event) && !attr->exclude_user &&
		    !attr->exclude_host && !is_sampling(event) &&
		    event_hears(model, event, actor) == YES)
			event_hit(model, event, actor, (struct range){ 1, UNBOUNDED }, 0);
	}
}
