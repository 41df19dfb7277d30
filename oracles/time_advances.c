#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity != COUNT && span->shortest.count && span->has_floor)
		claim_roughly(out, span->growth, IS_AT_LEAST, span->shortest,
			      ABOUT_TIME(span, "grew by less than the target ran"));
}

const struct oracle time_advances = {
	.about = { .name = "time.advances",
		   .promise =
			   "time grows by at least as much as the target provably ran, children included",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_ENABLED; sync_child_event()" },
	.on = { [FACT_INTERVAL] = check },
};
