#include "oracles/oracle.h"

static bool is_for_cgroup(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_CGROUP;
}

const struct oracle time_cgroup = {
	.about = { .name = "time.cgroup",
		   .promise =
			   "a cgroup event's time advances when, and only when, that cgroup or one below it is on the CPU",
		   .source = "perf_event_open(2), PERF_FLAG_PID_CGROUP; perf_cgroup_match()" },
	.is_concerned = is_for_cgroup,
	.restates = { &time_stands, &time_ceiling, &time_advances, &time_running, &time_clock },
};
