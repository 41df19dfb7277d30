#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity == COUNT && span->has_floor &&
	    (is_on_one_channel(span) || !is_measured(span->first)))
		claim_at_least(out, span->growth, constant(0), "the count went back");
}

/* One that may leave something out has no floor but this. */
static void check_partial(const struct fact *fact, struct checker *out)
{
	const struct observation *seen = fact->observation;

	if (value_exists(seen->value[COUNT]) && !seen->is_whole[COUNT] && !fact->event->is_opaque)
		claim_at_least(out, just(seen->value[COUNT]), constant(0), "the count went back");
}

const struct oracle count_monotonic = {
	.about = { .name = "count.monotonic",
		   .promise = "a count goes back only through RESET",
		   .source = "perf_event_open(2), Reading results" },
	.on = { [FACT_INTERVAL] = check, [FACT_OBSERVATION] = check_partial },
};
