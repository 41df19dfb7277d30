#include "model/hook.h"

/* The software events but for the clocks share one PMU. */
static enum source pmu_of(const struct event *event)
{
	if (is_appended(&event->open))
		return SOURCE_TRACEPOINT;
	return source_is_software(event->source) && !source_is_clock(event->source) ? SOURCE_DUMMY
										    : event->source;
}

static bool leave_waiting(struct scene *scene)
{
	struct event *event = scene->event;

	if (!event->leader || pmu_of(event) == pmu_of(event->leader) ||
	    child_is_on(event->leader, scene->actor) == NO)
		return false;
	event->children[scene->actor].is_stalled = event->may_lag = true;
	return true;
}

const struct known_bug member_starts_late = {
	.name = "member-starts-late",
	.symptom =
		"a member of another PMU than its running leader's counts nothing until the group is next scheduled",
	.cause =
		"__perf_event_enable() and __perf_install_in_context() reschedule the member's PMU, not the group's",
	.releases = { .has = "6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 6.16.3 6.17.13 "
			     "6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 7.3.11",
		      .lacks = "5.10.223 6.1.170 6.1.195" },
	.trial_fix = "reschedule the leader's PMU. Passes.",
	.on = { [ON_SWITCH_ON] = leave_waiting },
};
