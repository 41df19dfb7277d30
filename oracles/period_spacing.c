#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	claim_within(out, &fact->batch->is_roomy, just(records_of(fact->op, PERF_RECORD_SAMPLE)),
		     fact->batch->ring->due[PERF_RECORD_SAMPLE], "the number of samples is wrong");
}

/* Skid makes samples late, and so fewer. */
static void check_hardware(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct observation *read = fact->observation;

	if (event->sampled.count && read->channel <= CHANNEL_BPF && !event->attr.freq &&
	    event->copies_ever == 1 && !event->resets.count && !event->is_opaque)
		claim_that(out, NULL, event->sampled, IS_AT_MOST, just(read->value[COUNT]),
			   "there are more samples than periods in the count");
}

const struct oracle period_spacing = {
	.about = { .name = "period.spacing",
		   .promise =
			   "with period P, N exact events give N/P samples, across disable, enable and migration",
		   .source = "perf_event_open(2), sample_period" },
	.on = { [FACT_BATCH] = check, [FACT_OBSERVATION] = check_hardware },
};
