#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity != COUNT && span->may_have_run && span->has_ceiling)
		claim_roughly(out, span->growth, IS_AT_MOST, span->longest,
			      ABOUT_TIME(span, "grew by more than the event can have run"));
}

const struct oracle time_ceiling = {
	.about = { .name = "time.ceiling",
		   .promise = "time grows by no more than the wall clock, times the tasks covered",
		   .source = "perf_event_open(2), Reading results" },
	.on = { [FACT_INTERVAL] = check },
};
