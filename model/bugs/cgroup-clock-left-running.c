#include "model/hook.h"

static bool meets_running_clock(struct scene *scene)
{
	const struct event *event = scene->event;

	return follows_cgroup(event) &&
	       scene->model->cgroup_clocks[event->cpu].ran_at_stop & BIT(event->cgroup);
}

/*
 * The program's cgroups are new, so the clock has run for no longer than the program. Only read()
 * stores the gain: what another channel showed is dropped when the cgroup next comes in.
 */
static bool add_idle_time(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);

	if (!scene->has_met || !span)
		return false;

	int64_t age = time_between(scene->model, 0, scene->fact->op);
	if (scene_time_while_on(scene))
		scene->fact->slack.above += age;
	if (span->quantity == ENABLED && span->first->channel > CHANNEL_GROUP_READ)
		scene->fact->slack.below += age;
	return false;
}

const struct known_bug cgroup_clock_left_running = {
	.name = "cgroup-clock-left-running",
	.symptom =
		"after the last cgroup event on a CPU is disabled or closed while that cgroup runs there, later events gain time while it does not",
	.cause =
		"perf_cgroup_event_disable() clears cpuctx->cgrp and leaves the cgroup's info->active set",
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 "
			     "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 "
			     "7.3.11",
		      .lacks = "5.10.223" },
	.trial_fix = "clear `info->active` there. Passes.",
	.on = { [ON_SETTLE] = meets_running_clock, [ON_FACT] = add_idle_time },
};
