#include "oracles/oracle.h"

void claim_that(struct checker *out, const struct premises *premises, struct sum seen,
		enum relation relation, struct sum bound, const char *complaint)
{
	struct claim claim;

	claim_begin(&claim, complaint);
	claim_allow(&claim, &seen, relation, &bound);
	if (premises)
		premises_merge(&claim.premises, premises);
	claim_make(out, &claim);
}

void claim_roughly(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		   const char *complaint)
{
	struct claim claim;

	claim_begin(&claim, complaint);
	claim_allow(&claim, &seen, relation, &bound)->allows_drift = true;
	claim_make(out, &claim);
}

void claim_within(struct checker *out, const struct premises *premises, struct sum seen,
		  struct range range, const char *complaint)
{
	if (is_exact(range)) {
		claim_that(out, premises, seen, IS_EQUAL, constant((int64_t)range.least),
			   complaint);
		return;
	}
	if (range.least)
		claim_that(out, premises, seen, IS_AT_LEAST, constant((int64_t)range.least),
			   complaint);
	if (range.most < UNBOUNDED)
		claim_that(out, premises, seen, IS_AT_MOST, constant((int64_t)range.most),
			   complaint);
}

op_set history(const struct fact *fact, enum bearing bearing)
{
	op_set kinds = fact->kind == FACT_BATCH ? fact->batch->ring->history[bearing] : 0;

	if (fact->event)
		return kinds | fact->event->history[bearing];
	for_each_event(event, fact->model)
		kinds |= event->history[bearing];
	return kinds;
}
