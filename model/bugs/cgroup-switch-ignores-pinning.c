#include "model/hook.h"

/* A CPU's events are scheduled anew when its cgroup changes, and the task's may stay on. */
static bool lose_to_task(struct scene *scene)
{
	const struct event *leader = scene->event;
	bool has_cgroups = false, may_switch = scene->op->kind == OP_JOIN;

	if (scene->question != FITS || leader->task != NONE)
		return false;
	for_each_event(other, scene->model) {
		has_cgroups |=
			other->shares_pmu && other->cgroup != NONE && other->cpu == leader->cpu;
		may_switch |= other->is_context_swapped;
	}
	if (!has_cgroups || !may_switch || fits_beside(scene->model, leader, LOWEST_RANK))
		return false;
	scene->answer = MAYBE;
	return true;
}

const struct known_bug cgroup_switch_ignores_pinning = {
	.name = "cgroup-switch-ignores-pinning",
	.symptom =
		"a task that joins a cgroup keeps its counters, and puts that cgroup's pinned event in the error state",
	.cause =
		"perf_cgroup_switch() reschedules the CPU's events without taking the task's off first",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix =
		"take the task's hardware events off too, and put all back in order of priority. Passes.",
	.on = { [ON_QUESTION] = lose_to_task },
};
