#include "oracles/oracle.h"

static bool has_new_period(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_PERIOD;
}

const struct oracle period_update = {
	.about = { .name = "period.update",
		   .promise = "after IOC_PERIOD the next overflow is one new period away",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_PERIOD" },
	.is_concerned = has_new_period,
	.restates = { STATE_ORACLES, &period_throttle, &ring_conservation, &count_monotonic },
};
