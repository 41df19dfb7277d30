#include "model/hook.h"

static bool leave_waiting(struct scene *scene)
{
	scene->event->children[scene->actor].is_stalled = scene->event->may_lag = true;
	return true;
}

const struct known_bug orphan_starts_late = {
	.name = "orphan-starts-late",
	.symptom =
		"a member whose disabled leader is closed is enabled, but counts nothing until it is next scheduled",
	.cause =
		"__perf_remove_from_context() does not reschedule the members that perf_group_detach() promotes",
	.other_witnesses = { "orphan-starts-late-on-cpu" },
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "reschedule the context. Passes.",
	.on = { [ON_PROMOTE] = leave_waiting },
};
