#include "model/hook.h"

/* It takes a writer on the ring's own CPU just then: a racer, or records that come at any time. */
static bool meet_other_writer(struct scene *scene)
{
	const struct event *event = scene->event;
	const struct ring *ring = event->ring;

	return scene->actor != NONE && event->attr.inherit_stat && ring &&
	       scene->model->actors[scene->actor].cpu != event->cpu &&
	       (scene->op->race || ring->bytes.most >= UNBOUNDED);
}

/* Any record may stay unpublished, with no LOST record and no wakeup for it. */
static bool hold_back_records(struct scene *scene)
{
	struct ring *ring = scene->event->ring;

	if (!scene->has_met || !ring)
		return false;
	for_each_in_array(due, ring->due)
		due->least = 0;
	ring->bytes.least = ring->owed.least = ring->ever_owed.least = 0;
	ring->disorderly = UINT64_MAX;
	ring->wakeups_are_unknown = true;
	ring->is_ready = both(ring->is_ready, MAYBE);
	return false;
}

const struct known_bug exit_freezes_ring = {
	.name = "exit-freezes-ring",
	.symptom =
		"with inherit_stat, a child that exits on another CPU than the ring's can stop that ring's data_head for good",
	.cause =
		"sync_child_event() writes PERF_RECORD_READ from whichever CPU the child exits on, and perf_output_get_handle() counts writers in rb->nest for one CPU only",
	.is_erratic = true,
	.releases = { .has = "7.3.8" },
	.notes =
		"It needs CPUs that run in parallel. A loop of exits beside a task that renames itself all the time showed it at the 34th, and in none of 576 without `inherit_stat`. A kernel with `no-read-at-exit` writes no such record.",
	.on = { [ON_CHILD_END] = meet_other_writer, [ON_SETTLE] = hold_back_records },
};
