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

/* Without what sample_id_all appends; 0 if it is not known. */
static size_t body_size(const struct fact *fact)
{
	uint64_t read_format = fact->event->attr.read_format;

	switch (fact->record->type) {
	case PERF_RECORD_SWITCH:
		return 8;
	case PERF_RECORD_LOST:
		return 24;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_THROTTLE:
		return 32;
	case PERF_RECORD_READ:
		return read_format & PERF_FORMAT_GROUP
			       ? 0
			       : 16 + 8 * (size_t)read_layout(read_format, 1).words;
	default:
		return 0;
	}
}

static void check_record(const struct fact *fact, struct checker *out)
{
	const struct perf_attr *attr = &fact->event->attr;
	struct value size = field_of(fact, offsetof(struct perf_event_header, size), 2, "size");
	int members = fact->record->members;
	struct range due = ANY_NUMBER;

	if (fact->record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return; /* its size is ring.callchain's to check */
	if (fact->record->type != PERF_RECORD_SAMPLE && body_size(fact))
		due = exactly(body_size(fact) + sample_id_size(attr));
	else if (fact->record->type == PERF_RECORD_SAMPLE && sample_size(attr, members))
		due = (struct range){ sample_size(attr, members),
				      sample_size(attr, members) + fact->event->spare_bytes };
	else if (fact->record->type == PERF_RECORD_SAMPLE)
		due.least = 8 * (uint64_t)sample_layout(attr, members).words;
	is_blind(fact->model, BLIND_RECORD_SIZE, due.most == UNBOUNDED);
	claim_within(out, NULL, just(size), due, "the record has the wrong size");
}

const struct oracle ring_framing = {
	.about = { .name = "ring.framing",
		   .promise =
			   "records are aligned and sized as the attributes say, and never pass the reader's tail",
		   .source = "perf_event_open(2), MMAP layout" },
	.on = { [FACT_BATCH] = check_batch, [FACT_RECORD] = check_record },
};
