#include "model/hook.h"

static bool meets_stale_clock(struct scene *scene)
{
	const struct event *event = scene->event;

	return follows_cgroup(event) &&
	       scene->model->cgroup_clocks[event->cpu].ran_at_start & BIT(event->cgroup);
}

/* It gains at most the time since boot, and stands until something marks it active. */
static bool add_stale_time(struct scene *scene)
{
	struct interval *span = scene_time_while_on(scene);

	if (!scene->has_met || !span)
		return false;
	scene->fact->slack.above += time_since_boot(scene->model, scene->fact->op);
	span->shortest = constant(0);
	return false;
}

const struct known_bug cgroup_clock_starts_stale = {
	.name = "cgroup-clock-starts-stale",
	.symptom =
		"the first cgroup event to be enabled on a CPU, while that cgroup runs there, gains all the time since the cgroup's clock was last used, or since boot",
	.cause =
		"perf_cgroup_event_enable() sets cpuctx->cgrp in a context whose time is already running, so ctx_sched_in() skips perf_cgroup_set_timestamp(); or ctx_sched_out() of the task's events advances the clock before that call",
	.other_witnesses = { "cgroup-clock-starts-stale-at-open" },
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 "
			     "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 "
			     "7.3.11",
		      .lacks = "5.10.223" },
	.trial_fix = "start the cgroup's clock there. Passes.",
	.notes = "Only the first witness is a regression since 6.1.",
	.on = { [ON_SETTLE] = meets_stale_clock, [ON_FACT] = add_stale_time },
};
