#include "model/hook.h"

static bool give_zero(struct scene *scene)
{
	const struct event *event = scene->event;
	int64_t lost;

	if (scene->fact->kind != FACT_LOST || !scene->fact->lost->is_of_group ||
	    !event->lost.most || !event_has_children(event))
		return false;
	scene->model->went_by_chance = true;
	if (bug_peek(scene, scene->fact->lost->lost, &lost) && !lost)
		scene->fact->slack.below = (int64_t)event->lost.most;
	return true;
}

const struct known_bug group_read_forgets_lost = {
	.name = "group-read-forgets-lost",
	.symptom = "a group read gives PERF_FORMAT_LOST as zero while the event has a child",
	.cause =
		"__perf_read_group_add() overwrites the parent's lost_samples with each child's, which is always zero",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8",
		      .lacks = "6.1.196 6.12.123 7.3.11",
		      .fixed_in = "7.5" },
	.fix = { NULL, "perf/core: Preserve parent lost counts in inherited group reads" },
	.notes =
		"Earlier report: Avi Weiss posted a patch on 15 November 2026, \"perf/core: Accumulate lost samples in inherited group reads\" (`<20261115151458.258097-1-thnkslprpt@gmail.com>`).",
	.on = { [ON_FACT] = give_zero },
};
