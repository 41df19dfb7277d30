#include "model/hook.h"

/* A task has at most one cookie that waits. */
static bool drop_last_record(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->actor == NONE || !event->attr.defer_output || !event->ring ||
	    !(scene->model->unwinding & BIT(scene->actor)))
		return false;
	event->ring->callchains.unanswered = MIN(event->ring->callchains.unanswered + 1, UNBOUNDED);
	return true;
}

const struct known_bug exit_drops_callchain = {
	.name = "exit-drops-callchain",
	.symptom =
		"a sample that is taken as a task begins to exit has a cookie, and the task's events never get its callchain",
	.cause =
		"do_exit() calls unwind_deferred_task_exit() after perf_event_exit_task() has taken those events away",
	.releases = { .has = "6.19.6 7.3.4 7.3.8" },
	.notes = "The comment there says that the call is to flush what is pending.",
	.on = { [ON_CHILD_END] = drop_last_record },
};
