#include "model/hook.h"

/* Rotation goes by the first group on the PMU, or else by the first that is on no one CPU. */
static bool starve(struct scene *scene)
{
	const struct event *leader = scene->event;

	if (scene->question != GETS_TURN)
		return false;
	for_each_event(other, scene->model)
		if (other != leader && !other->leader && other->shares_pmu &&
		    rank_of(other) == rank_of(leader) && may_compete(leader, other) &&
		    !fits_beside(scene->model, other, rank_of(other) - 1) && other->cpu != NONE &&
		    (other->task != NONE || other->cgroup != NONE))
			scene->answer = MAYBE;
	return scene->answer == MAYBE;
}

const struct known_bug misfit_blocks_rotation = {
	.name = "misfit-blocks-rotation",
	.symptom =
		"a group on one CPU that does not fit beside the pinned ones keeps the task's other groups waiting for good",
	.cause =
		"with no group running, ctx_event_to_rotate() prefers one with cpu -1 to the one that is first in line",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix = "rotate the group that is first in line, whatever its CPU. Passes.",
	.on = { [ON_QUESTION] = starve },
};
