/* The clocks of cgroups, and throttling. */
#include "base/clock.h"
#include "model/internal.h"

uint64_t cgroups_on(const struct model *model, int cpu)
{
	uint64_t present = 0, cgroups = 0;

	for_each_bit(actor, task_set_ready(&model->task_set)) {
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

static void watch_cpu(struct model *model, int cpu)
{
	struct cgroup_clocks *clocks = &model->cgroup_clocks[cpu];
	bool is_opening = model->program->items[model->now.op].kind == OP_OPEN;
	/* The kprobes of this or an earlier program's holds are events on the last CPU. */
	bool has_others = model->events.count + model->lingering.count > 1 ||
			  (offers(model->features, FEATURE_HOLDS) &&
			   (uint64_t)cpu + 1 == model->features->cpus);
	enum certainty are_followed = NO;

	for_each_event(event, model)
		if (event->cgroup != NONE && event->cpu == cpu)
			are_followed = either(are_followed, child_is_on(event, 0));
	if (clocks->are_followed != NO && are_followed != YES)
		clocks->ran_at_stop |= cgroups_on(model, cpu);
	if (clocks->are_followed != YES && are_followed != NO && (!is_opening || has_others))
		clocks->ran_at_start |= cgroups_on(model, cpu);
	clocks->are_followed = are_followed;
}

/* While the rate is being set, perf_sample_event_took() may lower it after a PMU's interrupt. */
static bool rate_may_dip(const struct model *model)
{
	if (model->program->items[model->now.op].kind != OP_SAMPLE_RATE)
		return false;
	for_each_event(event, model)
		if ((event->encoding || event_is_foreign(event)) && event_may_be_enabled(event))
			return true;
	return model->lingering.count;
}

/* An idle CPU has no tick to start the throttle's count afresh. */
static bool may_be_throttled(const struct model *model, const struct event *event)
{
	if (counts_pulses(&event->open))
		return least_sample_rate(model) <= HIGHEST_HZ || rate_may_dip(model);
	return event->task == NONE || event->shortest_period < 2 * SECOND / model->sample_rate ||
	       least_sample_rate(model) < USUAL_SAMPLE_RATE || rate_may_dip(model);
}

/* With so few hits, even two overflows for each stay far below a tick's share. */
static bool has_too_few_hits(const struct model *model, const struct event *event)
{
	enum {
		SHORT = 32,
		FEW = 8
	};
	int64_t hits = 0;

	if (model->program->count > SHORT || event_workload(event) != OP_WRITE ||
	    event_is_noisy(model, event) || least_sample_rate(model) < USUAL_SAMPLE_RATE)
		return false;
	for_each(op, model->program)
		hits += op_is(op, IS_WORKLOAD) ? op->arg[WORK_TIMES] : 0;
	return hits <= FEW;
}

/* A software event is throttled only when it overflows twice on one hit. */
static bool may_reach_limit(const struct model *model, const struct event *event)
{
	if (!is_sampling(event) || !event_may_be_enabled(event))
		return false;
	for_each_bit(actor, event->covers)
		if (!event->children[actor].period && !source_is_clock(event->source))
			return !has_too_few_hits(model, event);
	return (source_is_clock(event->source) || event->encoding || counts_delays(event)) &&
	       may_be_throttled(model, event);
}

/* perf_event_throttle_group() stops even what only counts. */
void throttle_group(struct model *model, struct event *event)
{
	if (model->ways.throttles_groups != NO)
		for_each_member(member, model, event)
			member->may_be_throttled = member->may_be_stopped =
				member->was_ever_stopped = true;
}

void watch_clocks(struct model *model)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		watch_cpu(model, cpu);
	for_each_event(event, model) {
		event->may_be_throttled |= is_sampling(event) && may_be_throttled(model, event);
		if (may_reach_limit(model, event))
			throttle_group(model, event);
	}
}
