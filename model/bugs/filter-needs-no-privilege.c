#include "model/hook.h"

static bool overlook_filter(struct scene *scene)
{
	return bug_denies(scene, GUARDS_FILTER);
}

const struct known_bug filter_needs_no_privilege = {
	.name = "filter-needs-no-privilege",
	.symptom = "at perf_event_paranoid 2, an unprivileged task may set a tracepoint's filter",
	.cause = "perf_event_set_filter() does not ask perf_allow_kernel()",
	.releases = { .has = "6.12.43 6.12.122 6.16.3 7.3.4 7.3.8",
		      .lacks = "6.12.123 7.3.11",
		      .fixed_in = "7.5" },
	.fix = { NULL, "perf/core: Check perf_allow_kernel() in PERF_EVENT_IOC_SET_FILTER" },
	.notes =
		"We learnt of it from its fix, and have shown that the ioctl succeeds, and no more.",
	.on = { [ON_QUESTION] = overlook_filter },
};
