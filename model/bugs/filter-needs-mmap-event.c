#include "model/hook.h"

static bool outlasts_exec(struct model *model, const struct event *event, int actor)
{
	return event->descriptors[model->task_set.process[actor]] && !event->attr.remove_on_exec &&
	       !(event->open.arg[OPEN_FLAGS] & (int64_t)PERF_FLAG_FD_CLOEXEC);
}

/* Without an event that asks for mmap records, the new image's code is never found. */
static bool loses_its_range(struct scene *scene)
{
	const struct event *event = scene->event;

	if (scene->op->kind != OP_EXEC || event->source != SOURCE_TEST_AUX ||
	    event->filter == NONE || !is_in_task(event, scene->op->actor))
		return false;
	for_each_event(other, scene->model)
		if ((other->attr.mmap || other->attr.mmap_data) &&
		    outlasts_exec(scene->model, other, scene->op->actor))
			return false;
	return true;
}

const struct known_bug filter_needs_mmap_event = {
	.name = "filter-needs-mmap-event",
	.symptom =
		"an address filter on a file matches nothing after an exec, unless some event on the machine asks for mmap records",
	.cause =
		"perf_event_mmap() returns for want of nr_mmap_events before it calls perf_addr_filters_adjust()",
	.releases = { .has = "6.12.122 7.3.8" },
	.notes = "`perf record` always has such an event. The witness needs the test PMU.",
	.on = { [ON_SETTLE] = loses_its_range, [ON_QUESTION] = bug_may_miss_hits },
};
