#include "oracles/oracle.h"

static void check_batch(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	struct range due = ring->owed;

	if (is_blind(fact->model, BLIND_MIXED_RECORDS, ring->has_other_records))
		return;

	/* The LOST record comes only with the next write. */
	if (ring->owes_lost_record != NO)
		due.least = 0;
	claim_within(out, fact->batch->is_intact ? NULL : &fact->batch->is_roomy, ring->paid, due,
		     "samples and LOST records do not add up to the samples due");
}

/* Whether all that the event ever wrote has been taken out of its ring, and counted. */
static bool is_accounted_for(const struct event *event)
{
	const struct ring *ring = event->ring;

	return ring && event->rings_ever == 1 && !ring->is_shared && !ring->is_opaque &&
	       !ring->may_be_torn && !ring->has_other_records && !ring->is_read_in_place &&
	       !ring->bytes.most && ring->size <= MAX_DRAIN_BYTES;
}

static void check_lost(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;

	claim_within(out, NULL, just(fact->lost->lost), fact->lost->due,
		     "PERF_FORMAT_LOST is wrong");
	if (!fact->lost->due.least && fact->lost->due.most)
		claim_at_least(out, just(fact->lost->lost), constant(0),
			       "PERF_FORMAT_LOST is wrong");
	/* No record is made in less than a nanosecond. */
	if (fact->lost->due.most == UNBOUNDED)
		claim_at_most(out, just(fact->lost->lost), elapsed(event->opened_at, fact->op),
			      "PERF_FORMAT_LOST is wrong");
	if (is_exact(fact->lost->due) || !is_accounted_for(event))
		return;

	struct sum total = event->ring->ever_delivered;
	const struct sum *callchains = &event->ring->callchains.ever_delivered;

	for (size_t i = 0; i < MIN(callchains->count, MAX_TERMS); i++)
		sum_add(&total, 1, callchains->terms[i].value);
	sum_add(&total, 1, fact->lost->lost);
	claim_within(out, NULL, total, event->ring->ever_owed,
		     "samples and PERF_FORMAT_LOST do not add up to the samples due");
}

const struct oracle ring_conservation = {
	.about = { .name = "ring.conservation",
		   .promise =
			   "records delivered + records lost = records due, when full and when paused",
		   .source =
			   "perf_event_open(2), PERF_RECORD_LOST, PERF_FORMAT_LOST and PERF_EVENT_IOC_PAUSE_OUTPUT" },
	.on = { [FACT_BATCH] = check_batch, [FACT_LOST] = check_lost },
};
