#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	/* Samples and signals follow the new period, while the count and the times go on. */
	if (history(fact, ON_IT) & KIND(OP_PERIOD))
		claim_too(out, OVERFLOWS | AS(period_throttle) | AS(ring_conservation) | COUNTS |
				       AS(count_monotonic) | TIMES);
}

const struct oracle period_update = {
	.about = { .name = "period.update",
		   .promise = "after IOC_PERIOD the next overflow is one new period away",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_PERIOD" },
	.on_any = check,
};
