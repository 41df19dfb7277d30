#include "oracles/oracle.h"

/* Its times, and a clock's count, are bounded by when the cgroup's tasks ran. */
static void check(const struct fact *fact, struct checker *out)
{
	if (fact->event && fact->event->cgroup != NONE)
		claim_too(out, TIMES | AS(time_clock));
}

const struct oracle time_cgroup = {
	.about = { .name = "time.cgroup",
		   .promise =
			   "a cgroup event's time advances when, and only when, that cgroup or one below it is on the CPU",
		   .source = "perf_event_open(2), PERF_FLAG_PID_CGROUP; perf_cgroup_match()" },
	.on_any = check,
};
