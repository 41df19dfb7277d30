#include "model/hook.h"

/* Each tick, of at most a thousand a second, may count again all since the task came on. */
static bool count_again(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);
	const struct event *event = scene->event;

	if (!span || span->quantity != COUNT || !span->may_have_run ||
	    event->source != SOURCE_TASK_CLOCK || !event->may_be_throttled)
		return false;

	int64_t age = most_time(scene->model, event, scene->fact->op);
	scene->fact->slack.above += bounded_product(age, 1 + age / (int64_t)MILLISECOND);
	return true;
}

const struct known_bug unthrottle_recounts = {
	.name = "unthrottle-recounts",
	.symptom = "a task-clock event that has been throttled counts more time than has passed",
	.cause =
		"the tick calls task_clock_event_start() on an event that was never stopped, which sets prev_count back to a stale ctx->time",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "leave `prev_count` alone on that restart. Passes.",
	.notes =
		"Earlier report: none found. Upstream has since changed how clock events are throttled (9734e25fbf5a, bc4394e5e79c).",
	.on = { [ON_FACT] = count_again },
};
