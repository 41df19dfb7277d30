#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity == COUNT || span->may_have_run || !span->has_ceiling ||
	    (span->quantity == RUNNING && span->may_have_waited))
		return;
	claim_at_most(out, span->growth, constant(0),
		      ABOUT_TIME(span, "advanced while the event could not run"));
}

const struct oracle time_stands = {
	.about = { .name = "time.stands",
		   .promise =
			   "no time passes while the event or its leader is disabled, or its task is stopped or gone",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_ENABLED; __perf_effective_state()" },
	.on = { [FACT_INTERVAL] = check },
};
