#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity != COUNT && span->has_floor && is_on_one_channel(span))
		claim_at_least(out, span->growth, constant(0), ABOUT_TIME(span, "went back"));
}

const struct oracle time_monotonic = {
	.about = { .name = "time.monotonic",
		   .promise = "neither time goes back, not even at a RESET",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_RESET" },
	.on = { [FACT_INTERVAL] = check },
};
