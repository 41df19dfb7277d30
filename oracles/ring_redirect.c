#include "oracles/oracle.h"

/* Each ring holds the records of those who write to it now, and wakes its reader for them. */
static void check(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_IT) & KIND(OP_SET_OUTPUT) ||
	    (fact->kind == FACT_BATCH && fact->batch->ring->is_shared))
		claim_too(out, AS(period_spacing) | AS(ring_conservation) | AS(ring_sideband) |
				       AS(ring_poll));
}

const struct oracle ring_redirect = {
	.about = { .name = "ring.redirect",
		   .promise = "after SET_OUTPUT records go to the other ring, and only there",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_SET_OUTPUT" },
	.on_any = check,
};
