#include "oracles/oracle.h"

static bool starts_at_reset(const struct fact *fact)
{
	return fact->kind == FACT_INTERVAL && fact->interval->first->channel == CHANNEL_RESET;
}

const struct oracle count_reset = {
	.about = { .name = "count.reset",
		   .promise =
			   "RESET zeroes the count of the event and of its children, on every channel",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_RESET" },
	.is_concerned = starts_at_reset,
	.restates = { &count_exact, &count_monotonic, &time_clock },
};
