#include "model/hook.h"

/* Only a wakeup that comes before the task has left its CPU still finds the event active. */
static bool drop_samples(struct scene *scene)
{
	if (!is_about_its_task(scene->event))
		return false;

	struct child_event *child = event_child(scene->event, scene->actor);
	child->drops_samples = either(child->drops_samples, MAYBE);
	return true;
}

const struct known_bug sleeper_is_not_sampled = {
	.name = "sleeper-is-not-sampled",
	.symptom =
		"a sched_wakeup event counts the wakeups of its sleeping task, but writes no sample for them",
	.cause =
		"perf_swevent_event() returns unless the event is active, and one that perf_tp_event_target_task() delivers to never is",
	.releases = { .has = "6.1.195 6.12.85 6.12.122 6.12.123 6.19.8 7.3.4 7.3.8 7.3.11",
		      .lacks = "6.12.43 6.12.74 6.16.3 6.19.6" },
	.on = { [ON_HIT] = drop_samples },
};
