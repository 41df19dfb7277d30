#include "oracles/oracle.h"

static bool was_controlled_with_others(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_SCOPE;
}

const struct oracle control_scope = {
	.about = { .name = "control.scope",
		   .promise =
			   "an ioctl reaches the event or its group, prctl the caller's own events; members outlive their leader",
		   .source = "perf_event_open(2), PERF_IOC_FLAG_GROUP and Using prctl(2)" },
	.is_concerned = was_controlled_with_others,
	.restates = { STATE_ORACLES },
};
