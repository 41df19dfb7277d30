#include "model/hook.h"

static bool *sleepers(struct scene *scene)
{
	return bug_memo(scene, NULL, GUEST_CPUS * sizeof(bool));
}

static bool *may_sleep(struct scene *scene)
{
	bool *cpus = sleepers(scene);
	const struct event *event = scene->event;

	return event && event->task == NONE && event->cpu >= 0 && event->cpu < GUEST_CPUS
		       ? &cpus[event->cpu]
		       : NULL;
}

static bool note_first_event(struct scene *scene)
{
	const struct event *event = scene->event;
	bool is_first = true, *sleeps;

	/* It counts the free slots of two CPUs by opening disabled events there. */
	if (scene->op->kind == OP_RESOURCES)
		scene->model->met.has[scene->bug] |= sleepers(scene)[0] || sleepers(scene)[1];
	if (scene->op->kind != OP_OPEN || !(sleeps = may_sleep(scene)))
		return false;
	for_each_event(other, scene->model)
		is_first &= other == event || other->task != NONE || other->cpu != event->cpu;
	if (is_first)
		*sleeps = event->cgroup != NONE && !event->attr.disabled &&
			  event_is_placed(scene->model, event, scene->actor) != YES;
	else if (event->cgroup == NONE && !event->attr.disabled && !event->leader)
		*sleeps = false;

	/* An event that is off counts nothing anyway, but is enough for sleeping-context-warns. */
	scene->model->met.has[scene->bug] |= !is_first && *sleeps;
	return false;
}

static bool leave_waiting(struct scene *scene)
{
	const bool *sleeps = may_sleep(scene);

	if (!sleeps || !*sleeps || scene->event->opened_at == scene->model->now.op)
		return false;
	scene->event->children[0].is_stalled = true;
	return true;
}

static bool keep_waiting(struct scene *scene)
{
	scene->event->children[0].is_stalled |= scene->has_met;
	return false;
}

/* The context's clock sleeps too, so the times grow by anything from nothing to the truth. */
static bool let_times_stand(struct scene *scene)
{
	struct interval *span = scene_interval(scene);

	if (span && (scene->has_met || leader_of(scene->event)->met.has[scene->bug]))
		span->shortest = constant(0);
	return false;
}

const struct known_bug cpu_context_asleep = {
	.name = "cpu-context-asleep",
	.symptom =
		"if the first event on a CPU is for a cgroup that is not running there, events on that CPU that are enabled later do not start",
	.cause =
		"__perf_install_in_context() leaves the CPU's context inactive, and __perf_event_enable() takes that to mean that there is nothing to schedule",
	.is_harmful = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "always reschedule an inactive context at the install. Passes.",
	.on = { [AFTER_OP] = note_first_event,
		[ON_SWITCH_ON] = leave_waiting,
		[ON_SETTLE] = keep_waiting,
		[ON_FACT] = let_times_stand },
};
