#include "model/hook.h"

#define FASTEST_WAKEUP ((int64_t)MICROSECOND)

/* From this operation to the end of the next one, or of the race or the handlers that follow. */
static int64_t most_until_next_step(const struct model *model, const struct event *event)
{
	int64_t time = time_between(model, model->now.op, model->now.op);

	for (size_t op = model->now.op + 1; op < model->program->count; op++) {
		time = MAX(time, time_between(model, model->now.op, op));
		if (!model->program->items[op].race && !model->program->items[op].signal)
			break;
	}
	return counts_delays(event) ? time_since_boot(model, model->now.op) + time
				    : 1 + time / FASTEST_WAKEUP;
}

static bool count_wakeups(struct scene *scene)
{
	struct event *event = scene->event;

	for_each_bit(actor, is_about_its_task(event) ? event->covers : 0) {
		if (child_is_enabled(event, actor) != NO)
			continue;
		event->is_restless = true;
		lose_event_limit(scene->model, event);
		event_hit(scene->model, event, actor,
			  (struct range){ 0, (uint64_t)most_until_next_step(scene->model, event) },
			  0);
	}
	return event->is_restless;
}

const struct known_bug wakeups_count_while_off = {
	.name = "wakeups-count-while-off",
	.symptom = "a disabled sched_wakeup event on one CPU counts the wakeups of its task",
	.cause = "__perf_tp_event_target_task() does not look at the event's state",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "skip events that are off. Passes.",
	.on = { [ON_SETTLE] = count_wakeups },
};
