#include "model/hook.h"

#define FASTEST_SWITCH ((int64_t)MICROSECOND)

static bool shares_clock(struct scene *scene)
{
	struct model *model = scene->model;
	const struct event *event = scene->event;

	if (scene->has_met || !follows_cgroup(event))
		return false;
	for_each(other, &model->lingering)
		if ((*other)->task != NONE)
			return true;
	for_each_event(other, model) {
		for_each_bit(actor, other->task == NONE ? 0 : other->covers)
			if (event_is_placed(model, event, actor) != NO)
				return true;
		if (model->ways.has_context_per_pmu && follows_cgroup(other) &&
		    other->cpu == event->cpu && other->shares_pmu != event->shares_pmu &&
		    other->switched_at == model->now.step &&
		    cgroups_on(model, event->cpu) & BIT(event->cgroup))
			return true;
	}
	return false;
}

/* Each context switch may count again, or skip, the time since the CPU's context was updated. */
static bool repeat_or_lose_time(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);

	if (!scene->has_met || !span || span->quantity == COUNT || !span->may_have_run)
		return false;

	int64_t age = most_time(scene->model, scene->event, scene->fact->op);
	scene->fact->slack.above += bounded_product(age, 1 + age / FASTEST_SWITCH);
	scene->fact->slack.below += age;
	return false;
}

const struct known_bug cgroup_timestamp_moved = {
	.name = "cgroup-timestamp-moved",
	.symptom =
		"a cgroup event counts time twice, or loses some, when a task of that cgroup has events of its own",
	.cause =
		"ctx_sched_in() of a task's context calls perf_cgroup_set_timestamp(), which moves the cgroup's timestamp to that of the CPU's context. On 6.1, where the hardware PMU has a CPU context of its own, enabling a cgroup event in one context does the same to those in the other",
	.is_erratic = true,
	.releases = { .has = "6.1.170 6.1.195 6.12.122 6.16.3 7.3.8" },
	.trial_fix =
		"start and stop the cgroup's clock with the CPU's context alone. It showed in 193 of 300 runs without the fix, and in none with it.",
	.on = { [ON_SETTLE] = shares_clock, [ON_FACT] = repeat_or_lose_time },
};
