#include "model/hook.h"

/* Another event may have inserted the probe. */
static bool may_miss_hits(struct scene *scene)
{
	const struct event *event = scene->event;

	if (scene->question != SEES_HIT || event->source != SOURCE_UPROBE ||
	    !event->attr.enable_on_exec || event->task == NONE ||
	    (event->children_ever == 1 && event->history[ON_IT] & KIND(OP_EXEC)))
		return false;
	scene->answer = both(scene->answer, MAYBE);
	return true;
}

const struct known_bug uprobe_waits_for_exec = {
	.name = "uprobe-waits-for-exec",
	.symptom =
		"a uprobe event with enable_on_exec counts nothing before an exec, even if it is enabled",
	.cause = "trace_uprobe_filter_add() leaves it to the exec to insert the probe, on purpose",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "insert the probe at the open. Passes.",
	.on = { [ON_QUESTION] = may_miss_hits },
};
