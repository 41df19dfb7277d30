/* Known bugs that put a clock out by an amount that cannot be predicted. */
#include "base/clock.h"
#include "model/internal.h"

/* The cgroups that may be on a CPU, themselves or through one below them. */
static uint64_t cgroups_on(const struct model *model, int cpu)
{
	uint64_t present = 0, cgroups = 0;

	for_each_bit(actor, cast_ready(&model->cast)) {
		const struct actor *state = &model->actors[actor];

		if (state->cgroup != NONE && (state->cpu == cpu || state->cpu == UNKNOWN_CPU))
			present |= BIT(state->cgroup);
	}
	for (int cgroup = 0; cgroup < CGROUPS; cgroup++)
		if (model->haunted[cgroup] >> cpu & 1)
			present |= BIT(cgroup);
	for_each_bit(inner, present)
		for (int outer = 0; outer < CGROUPS; outer++)
			if (cgroup_contains((enum cgroup)outer, inner))
				cgroups |= BIT(outer);
	return cgroups;
}

/* The kernel follows cgroups on a CPU only while some cgroup event there is on. */
static void watch_cpu(struct model *model, int cpu)
{
	struct cgroup_clocks *clocks = &model->cgroup_clocks[cpu];
	bool is_opening = model->program->items[model->now.op].kind == OP_OPEN;
	enum certainty are_followed = NO;
	for_each_event(event, model)
		if (event->cgroup != NONE && event->cpu == cpu)
			are_followed = either(are_followed, copy_is_on(event, 0));
	if (clocks->are_followed != NO && are_followed != YES)
		clocks->left_running |= cgroups_on(model, cpu);
	if (clocks->are_followed != YES && are_followed != NO &&
	    (!is_opening || model->events.count > 1))
		clocks->started_stale |= cgroups_on(model, cpu);
	clocks->are_followed = are_followed;
}

void suspect_sleeping_context(struct model *model, struct event *event)
{
	bool is_opening = event->opened_at == model->now.op, is_first = true;

	if (event->task != NONE || event->cpu >= MODELLED_CPUS)
		return;

	bool *may_sleep = &model->cgroup_clocks[event->cpu].context_may_sleep;
	for_each_event(other, model)
		is_first &= other == event || other->task != NONE || other->cpu != event->cpu;
	if (is_opening && is_first)
		*may_sleep = event->cgroup != NONE && !event->attr.disabled;
	else if (is_opening && event->cgroup == NONE && !event->attr.disabled && !event->leader)
		*may_sleep = false;
	if (!is_opening && *may_sleep) {
		event_suspect(model, event, QUIRK_CPU_CONTEXT_ASLEEP);
		event_suspect(model, event, QUIRK_SLEEPING_CONTEXT_WARNS);
	}
}

static bool may_rotate_under_cgroup(const struct model *model, int cpu)
{
	bool may_rotate = false, follows_cgroup = false;

	for_each_event(event, model) {
		if (event->task != NONE || event->cpu != cpu || !event->shares_pmu)
			continue;
		may_rotate |= event->causes & CAUSE_MULTIPLEXING;
		follows_cgroup |= event->cgroup != NONE && copy_is_on(event, 0) != NO;
	}
	return may_rotate && follows_cgroup;
}

/* 6.1 gives the hardware PMU a CPU context of its own, and both contexts set the cgroup's clock. */
static bool other_pmu_starts_clock(const struct model *model, const struct event *event)
{
	for_each_event(other, model)
		if (other->cgroup != NONE && other->cpu == event->cpu &&
		    other->shares_pmu != event->shares_pmu &&
		    other->switched_at == model->now.tick && copy_is_on(other, 0) != NO)
			return true;
	return false;
}

static void watch_cgroup_event(struct model *model, struct event *event)
{
	const struct cgroup_clocks *clocks = &model->cgroup_clocks[event->cpu];
	bool is_on_cpu = cgroups_on(model, event->cpu) & BIT(event->cgroup);

	/* Spending its allowance takes the event off in the middle of a cgroup switch. */
	if (event->allowance && samples_cgroup_switches(&event->open))
		suspect_stopped_pmu(model, event,
				    event->source == SOURCE_TRACEPOINT ? PMU_TRACEPOINT
								       : PMU_SOFTWARE);
	if (clocks->started_stale & BIT(event->cgroup))
		event_suspect(model, event, QUIRK_CGROUP_CLOCK_STARTS_STALE);
	if (clocks->left_running & BIT(event->cgroup))
		event_suspect(model, event, QUIRK_CGROUP_CLOCK_LEFT_RUNNING);
	if (is_on_cpu && may_rotate_under_cgroup(model, event->cpu))
		event_suspect(model, event, QUIRK_ROTATION_STOPS_CGROUP_CLOCK);
	if (is_on_cpu && other_pmu_starts_clock(model, event))
		event_suspect(model, event, QUIRK_CGROUP_TIMESTAMP_MOVED);
	for_each_event(other, model)
		for_each_bit(actor, other->task == NONE ? 0 : other->covers)
			if (event_is_placed(model, event, actor) != NO)
				event_suspect(model, event, QUIRK_CGROUP_TIMESTAMP_MOVED);
}

/* While the rate is being set, perf_sample_event_took() may lower it after a PMU's interrupt. */
static bool rate_may_dip(const struct model *model)
{
	if (model->program->items[model->now.op].kind != OP_SAMPLE_RATE)
		return false;
	for_each_event(event, model)
		if ((event->encoding || event_is_foreign(event)) && event_may_be_enabled(event))
			return true;
	return model->has_lingering_events;
}

/* An idle CPU has no tick to start the throttle's count afresh. */
static bool may_be_throttled(const struct model *model, const struct event *event)
{
	return event->task == NONE || event->shortest_period < 2 * SECOND / model->sample_rate ||
	       model->sample_rate < USUAL_SAMPLE_RATE || is_host(model->features) ||
	       rate_may_dip(model);
}

void watch_clocks(struct model *model)
{
	for (int cpu = 0; cpu < MODELLED_CPUS; cpu++)
		watch_cpu(model, cpu);
	for_each_event(event, model) {
		if (event->cgroup != NONE && event->cpu < MODELLED_CPUS &&
		    copy_is_on(event, 0) != NO)
			watch_cgroup_event(model, event);
		event->may_be_throttled |= is_sampling(event) && may_be_throttled(model, event);
		/* Others' installs reschedule it at any time, and it counts only while it is in. */
		event->may_miss_holes =
			event->source == SOURCE_CPU_CLOCK && is_host(model->features);
		if (event->source == SOURCE_TASK_CLOCK && event->may_be_throttled)
			event_suspect(model, event, QUIRK_UNTHROTTLE_RECOUNTS);
	}
}
