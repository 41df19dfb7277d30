#include "model/hook.h"

static bool may_be_rotated(struct scene *scene)
{
	const struct event *event = scene->event;
	bool may_rotate = false, has_cgroup = false;

	if (!follows_cgroup(event) || !(cgroups_on(scene->model, event->cpu) & BIT(event->cgroup)))
		return false;
	for_each_event(other, scene->model) {
		if (other->task != NONE || other->cpu != event->cpu || !other->shares_pmu)
			continue;
		may_rotate |= other->was_multiplexed;
		has_cgroup |= follows_cgroup(other);
	}
	return may_rotate && has_cgroup;
}

/* They lie between zero and the truth. */
static bool let_times_stand(struct scene *scene)
{
	struct observation *seen = scene_observation(scene);

	if (scene->has_met && seen)
		seen->is_whole[ENABLED] = seen->is_whole[RUNNING] = false;
	return false;
}

const struct known_bug rotation_stops_cgroup_clock = {
	.name = "rotation-stops-cgroup-clock",
	.symptom =
		"after a CPU's hardware events have rotated, a cgroup event's times stand still until something reschedules them",
	.cause =
		"ctx_sched_out() of the flexible events marks the cgroup's clock inactive, and ctx_sched_in() marks it active only if the context's time had stopped. 6.12 rotates without either",
	.releases = { .has = "6.1.170 6.1.195",
		      .lacks = "5.10.223 6.12.43 6.12.122 6.16.3 7.3.8",
		      .fixed_in = "6.2" },
	.fix = { "bd2756811766", "perf: Rewrite core context handling" },
	.notes =
		"Its count goes on. Earlier report: none found. \"perf: Update cgroup time when rotating multiplexed events\", in 6.12.115, mends another fault in that place.",
	.on = { [ON_SETTLE] = may_be_rotated, [ON_FACT] = let_times_stand },
};
