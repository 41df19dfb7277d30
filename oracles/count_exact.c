#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;
	struct range due = { span->has_floor ? span->hits.least : 0,
			     span->has_ceiling ? span->hits.most : UNBOUNDED };

	if (span->quantity != COUNT || source_is_clock(fact->event->source))
		return;
	if (!span->has_floor && !due.most)
		claim_that(out, NULL, span->growth, IS_AT_MOST, constant(0), "the count is wrong");
	else
		claim_within(out, NULL, span->growth, due, "the count is wrong");
}

const struct oracle count_exact = {
	.about = { .name = "count.exact",
		   .promise =
			   "a workload adds exactly its size to each event that should see it, and nothing to any other",
		   .source = "perf_event_open(2), DESCRIPTION and Arguments" },
	.on = { [FACT_INTERVAL] = check },
};
