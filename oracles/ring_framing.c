#include "oracles/oracle.h"

static void check_batch(const struct fact *fact, struct checker *out)
{
	const struct batch *batch = fact->batch;

	if (batch->is_intact)
		claim_at_most(out, just(value_of(VALUE_BYTES, fact->op)),
			      constant((int64_t)batch->ring->size),
			      "the ring's head passed the reader's tail");
	claim_that(out, batch->is_intact ? NULL : &batch->is_roomy,
		   just(value_of(VALUE_UNFRAMED, fact->op)), IS_EQUAL, constant(0),
		   "the ring holds bytes that are no whole record");
}

static void check_record(const struct fact *fact, struct checker *out)
{
	const struct perf_attr *attr = &fact->event->attr;
	const struct record_fact *record = fact->record;
	size_t size = record_size(record->type, attr, record->members);
	struct range due = size ? exactly(size) : ANY_NUMBER;

	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return; /* its size is ring.callchain's to check */
	if (record->type == PERF_RECORD_SAMPLE && size)
		due.most += fact->event->spare_bytes;
	else if (record->type == PERF_RECORD_SAMPLE)
		due.least = sample_head_size(attr, record->members);
	is_blind(fact->model, BLIND_RECORD_SIZE, !size);
	claim_within(out, NULL, just(field_named(fact, "size")), due,
		     "the record has the wrong size");
}

const struct oracle ring_framing = {
	.about = { .name = "ring.framing",
		   .promise =
			   "records are aligned and sized as the attributes say, and never pass the reader's tail",
		   .source = "perf_event_open(2), MMAP layout" },
	.on = { [FACT_BATCH] = check_batch, [FACT_RECORD] = check_record },
};
