#include "model/hook.h"

static bool leave_page(struct scene *scene)
{
	return scene->event && !is_mapped(leader_of(scene->event)) &&
	       bug_denies(scene, WRITES_PAGE);
}

const struct known_bug waiting_member_page_stale = {
	.name = "waiting-member-page-stale",
	.symptom =
		"the user page of a member that waits for a counter is not updated unless its leader is mapped too",
	.cause = "group_update_userpage() returns early when the leader has no mapping",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix = "go on to the members in any case. Passes.",
	.on = { [ON_QUESTION] = leave_page },
};
