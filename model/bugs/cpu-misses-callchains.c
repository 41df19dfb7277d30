#include "model/hook.h"

static bool tell_nothing(struct scene *scene)
{
	return scene->question == IS_TOLD && may_be_off_sb_list(scene->event) &&
	       scene->event->attr.defer_output && bug_denies(scene, IS_TOLD);
}

const struct known_bug cpu_misses_callchains = {
	.name = "cpu-misses-callchains",
	.symptom =
		"an event on a CPU that has defer_output, and asks for no other side-band record, gets no deferred callchains",
	.cause = "is_sb_event() leaves out attr.defer_output",
	.releases = { .has = "6.19.6 6.19.14 7.0.13 7.1.13 7.2.13 7.3.4",
		      .lacks = "7.3.8",
		      .fixed_in = "7.4" },
	.fix = { "772f38fc69d5",
		 "perf/core: Include perf_event_attr::defer_output in is_sb_event() check" },
	.on = { [ON_QUESTION] = tell_nothing },
};
