#include "model/hook.h"

struct rewind {
	int64_t most;
	uint32_t step; /* of the last such mmap */
};

/* The timestamp goes back no further than to the open. */
static bool note_race(struct scene *scene)
{
	struct model *model = scene->model;
	struct event *event = scene->event;

	if (scene->op->kind != OP_MMAP || scene->has_failed || !event || !model->trace ||
	    event->page_refreshed.op != model->now.op || !event_may_be_enabled(event))
		return false;

	/* Any kernel thread may switch a task's event out. A CPU's takes a switch there, or a
	 * timer. */
	if (event->task == NONE && !may_meet_switch(model, event, scene->actor) &&
	    !event_is_noisy(model, event))
		return false;

	struct rewind *rewind = &MEMO(scene, event, struct rewind);
	rewind->most += time_between(model, event->opened_at, model->now.op);
	rewind->step = model->now.step;
	return true;
}

static bool count_twice(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);

	if (!scene->has_met || !span || span->quantity == COUNT)
		return false;

	struct slack *slack = &scene->fact->slack;
	const struct rewind *rewind = &MEMO(scene, scene->event, struct rewind);
	if (span->first->start.step <= rewind->step)
		*(span->quantity == ENABLED ? &slack->above : &slack->below) += rewind->most;
	return false;
}

const struct known_bug mmap_rewinds_timestamp = {
	.name = "mmap-rewinds-timestamp",
	.symptom =
		"after an mmap that met a context switch, an event's time_enabled is too high for good",
	.cause =
		"perf_mmap() calls perf_event_update_time() without the context's lock and with preemption on, and so may store a tstamp that the switch has already passed",
	.is_erratic = true,
	.releases = { .has = "7.3.8" },
	.notes =
		"It has shown in campaigns, and never again on replay. With the guest's CPUs in parallel, a loop of 3,435 mmaps of a task that yields all the time showed it. 6.12 has the same call.",
	.on = { [AFTER_OP] = note_race, [ON_FACT] = count_twice },
};
