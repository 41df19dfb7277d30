#include "oracles/ring_content.h"
#include "program/fragments/test_pmu.h"

static void check_area(const struct fact *fact, struct checker *out)
{
	const struct aux_area *aux = &fact->event->ring->aux;

	claim_equal(out, just(yielded(fact, op_of(fact), "bytes")),
		    constant((int64_t)(aux->head - aux->tail)), "aux_head is wrong");
	if (value_exists(aux->last))
		claim_equal(out, just(yielded(fact, op_of(fact), "last")), just(aux->last),
			    "the AUX area does not hold what was written");
}

static void check_record(const struct fact *fact, struct checker *out)
{
	if (fact->record->type != PERF_RECORD_AUX || !fact->record->hit)
		return;
	claim_field(fact, out, field_named(fact, "aux_offset"),
		    constant((int64_t)(fact->record->hit - 1) * AUX_PACKET_SIZE));
	claim_field(fact, out, field_named(fact, "aux_size"), constant(AUX_PACKET_SIZE));
	claim_field(fact, out, field_named(fact, "flags"),
		    constant(fact->record->burst->overwrites ? PERF_AUX_FLAG_OVERWRITE : 0));
}

/* The test PMU counts the pulses that its filter lets pass. */
static void check_filter(const struct fact *fact, struct checker *out)
{
	if (fact->event && fact->event->source == SOURCE_TEST_AUX)
		claim_too(out, COUNTS);
}

const struct oracle ring_aux = {
	.about = { .name = "ring.aux",
		   .promise =
			   "an AUX area and its records hold what the PMU wrote, which is what passes its address filter, in children and after exec too",
		   .source =
			   "perf_event_open(2), aux_head, PERF_RECORD_AUX; perf_event_set_addr_filter()",
		   .needs = BIT(FEATURE_TEST_PMU) },
	.on = { [FACT_AUX] = check_area, [FACT_RECORD] = check_record },
	.on_any = check_filter,
};
