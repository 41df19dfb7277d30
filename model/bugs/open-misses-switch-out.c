#include "model/hook.h"

static bool meets_switch(struct scene *scene)
{
	const struct event *event = scene->event;

	return scene->op->kind == OP_OPEN && event && event->task != NONE &&
	       !event->attr.disabled && may_meet_switch(scene->model, event, scene->actor);
}

/* It is credited with the task's last turn, which ended inside the open. */
static bool credit_last_turn(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);
	int64_t enabled, running;

	if (!scene->has_met || !span || span->quantity == COUNT ||
	    span->first->channel != CHANNEL_OPEN)
		return false;

	int64_t most = time_between(scene->model, 0, scene->event->opened_at);
	if (bug_peek(scene, span->last->value[ENABLED], &enabled) &&
	    bug_peek(scene, span->last->value[RUNNING], &running))
		most = running < 0 || running > enabled ? 0 : MIN(most, enabled - running);
	*(span->quantity == ENABLED ? &scene->fact->slack.above : &scene->fact->slack.below) +=
		most;
	return false;
}

const struct known_bug open_misses_switch_out = {
	.name = "open-misses-switch-out",
	.symptom =
		"an event that is opened as its task leaves another CPU has that task's last turn in time_enabled, and not in time_running",
	.cause =
		"perf_install_in_context() adds it once task_curr() is false, though the context stays active until the switch reaches perf. event_function_call() tests is_active",
	.is_erratic = true,
	.releases = { .has = "5.10.218 5.10.262 6.1.170 6.1.197 6.12.43 6.12.124 6.16.3 6.17.13 "
			     "6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.11" },
	.trial_fix =
		"try again while the context is active. It showed in 67 of 400 runs without the fix, and in none with it.",
	.notes = "It needs CPUs that run in parallel.",
	.on = { [AFTER_OP] = meets_switch, [ON_FACT] = credit_last_turn },
};
