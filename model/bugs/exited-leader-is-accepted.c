#include "model/hook.h"

static bool overlook_exit(struct scene *scene)
{
	return bug_denies(scene, REFUSES_LEADER);
}

const struct known_bug exited_leader_is_accepted = {
	.name = "exited-leader-is-accepted",
	.symptom = "an open does not give ENODEV for a group_fd whose event has left its task",
	.cause = "perf_event_open() does not look at that event's state",
	.releases = { .has = "6.1.196 6.12.43 6.12.107 6.16.3 7.0.7",
		      .lacks = "6.12.111 6.12.122 6.12.123 7.2.6 7.3.4 7.3.8",
		      .fixed_in = "7.3" },
	.fix = { "fa091f46c383", "perf: Reject exited events as group leaders" },
	.notes = "We learnt of it from its fix. The witness forms no group.",
	.on = { [ON_QUESTION] = overlook_exit },
};
