#include "oracles/oracle.h"

/* The first count that is seen after a RESET is what the event has counted since. */
static void check(const struct fact *fact, struct checker *out)
{
	if (fact->kind == FACT_INTERVAL && fact->interval->first->channel == CHANNEL_RESET)
		claim_too(out, COUNTS | AS(count_monotonic));
}

const struct oracle count_reset = {
	.about = { .name = "count.reset",
		   .promise =
			   "RESET zeroes the count of the event and of its children, on every channel",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_RESET" },
	.on_any = check,
};
