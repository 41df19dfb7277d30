#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	struct range due = ring->due[PERF_RECORD_SAMPLE];
	struct sum seen = just(records_of(fact->op, PERF_RECORD_SAMPLE));
	const char *complaint = "the number of samples is wrong";

	claim_within(out, &fact->batch->is_roomy, seen, due, complaint);
	if (ring->fork < 2 || ring->fork != due.most - due.least)
		return;
	claim_make(out, &(struct claim){ .complaint = complaint,
					 .premises = fact->batch->is_roomy,
					 .count = 2,
					 .alternatives = { { seen, constant((int64_t)due.least),
							     IS_AT_MOST, false },
							   { seen, constant((int64_t)due.most),
							     IS_AT_LEAST, false } } });
}

/* Skid makes samples late, and so fewer. */
static void check_hardware(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct observation *read = fact->observation;

	if (event->sampled.count && read->channel <= CHANNEL_BPF && !event->attr.freq &&
	    event->children_ever == 1 && !event->resets.count && !event->is_opaque)
		claim_at_most(out, event->sampled, just(read->value[COUNT]),
			      "there are more samples than periods in the count");
}

const struct oracle period_spacing = {
	.about = { .name = "period.spacing",
		   .promise =
			   "with period P, N exact events give N/P samples, across disable, enable and migration",
		   .source = "perf_event_open(2), sample_period" },
	.on = { [FACT_BATCH] = check, [FACT_OBSERVATION] = check_hardware },
};
