#include "model/hook.h"

static bool credit_member(struct scene *scene)
{
	timeline_leap(scene->model, scene->event);
	return true;
}

const struct known_bug orphan_gains_time = {
	.name = "orphan-gains-time",
	.symptom =
		"closing a disabled leader credits its members with the time for which they were held back",
	.cause =
		"perf_group_detach() promotes the members without bringing their timestamps up to date",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "update a member's times before it is promoted. Passes.",
	.on = { [ON_PROMOTE] = credit_member },
};
