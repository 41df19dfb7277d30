#include "model/hook.h"

static bool tell_nothing(struct scene *scene)
{
	return scene->question == IS_TOLD && may_be_off_sb_list(scene->event) &&
	       !scene->event->attr.defer_output && bug_denies(scene, IS_TOLD);
}

const struct known_bug cpu_misses_namespaces = {
	.name = "cpu-misses-namespaces",
	.symptom =
		"an event on a CPU that asks for NAMESPACES or CGROUP records, and for no other side-band record, gets none",
	.cause = "is_sb_event() leaves out attr.namespaces and attr.cgroup",
	.releases = { .has = "6.1.195 6.12.43 6.12.122 6.12.123 6.16.3 7.3.4 7.3.8",
		      .lacks = "7.3.11",
		      .fixed_in = "7.5" },
	.on = { [ON_QUESTION] = tell_nothing },
};
