#include "model/hook.h"

struct before {
	uint64_t period;
	struct child_event children[MAX_ACTORS];
};

static bool skips_children(const struct scene *scene)
{
	return scene->op->kind == OP_PERIOD && scene->event && event_has_children(scene->event);
}

static bool remember(struct scene *scene)
{
	if (!skips_children(scene))
		return false;

	struct before *before = bug_memo(scene, scene->event, sizeof(*before));
	before->period = scene->event->period;
	for_each_bit(actor, scene->event->covers)
		before->children[actor] = scene->event->children[actor];
	return true;
}

static bool restore(struct scene *scene)
{
	struct event *event = scene->event;

	if (!skips_children(scene) || scene->has_failed)
		return false;

	/* Later children take their period from the original, which may be out of reach. */
	const struct before *before = bug_memo(scene, event, sizeof(*before));
	if (event->original_is_gone != NO)
		event->period = before->period;
	event->period_is_unknown |= event->original_is_gone == MAYBE;
	for_each_bit(actor, event->covers) {
		if (event->is_context_swapped)
			event->children[actor].period = 0;
		else if (actor != event->task)
			event->children[actor] = before->children[actor];
	}
	return true;
}

const struct known_bug period_skips_children = {
	.name = "period-skips-children",
	.symptom = "IOC_PERIOD leaves existing children at the old period",
	.cause =
		"_perf_ioctl() calls _perf_event_period() on the parent alone, not through perf_event_for_each_child()",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "apply it to each child. Passes.",
	.notes =
		"The manual says that the new period takes effect immediately, and is silent on children.",
	.on = { [BEFORE_OP] = remember, [AFTER_OP] = restore },
};
