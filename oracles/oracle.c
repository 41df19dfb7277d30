#include "oracles/oracle.h"

#include <string.h>

#include "base/intern.h"

#define ADDRESS_OF(name) &(name),
const struct oracle *const oracles[] = { ORACLES(ADDRESS_OF) };

_Static_assert(ARRAY_SIZE(oracles) <= MAX_ORACLES, "a tally has room for every oracle");

int oracle_count(void)
{
	return (int)ARRAY_SIZE(oracles);
}

const struct promise *oracle_promise(int oracle)
{
	return &oracles[oracle]->about;
}

bool oracle_applies(int oracle, const struct features *features)
{
	return !(oracles[oracle]->about.needs & ~features->offered);
}

int oracle_named(const char *name)
{
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (strcmp(oracles[oracle]->about.name, name) == 0)
			return oracle;
	return NONE;
}

void claim_that(struct checker *out, const struct premises *given, struct sum seen,
		enum relation relation, struct sum bound, const char *complaint)
{
	struct claim claim;

	claim_begin(&claim, complaint);
	claim_allow(&claim, &seen, relation, &bound);
	if (given)
		premises_merge(&claim.premises, given);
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

void claim_within(struct checker *out, const struct premises *given, struct sum seen,
		  struct range range, const char *complaint)
{
	if (is_exact(range)) {
		claim_that(out, given, seen, IS_EQUAL, constant((int64_t)range.least), complaint);
		return;
	}
	if (range.least)
		claim_that(out, given, seen, IS_AT_LEAST, constant((int64_t)range.least),
			   complaint);
	if (range.most < UNBOUNDED)
		claim_that(out, given, seen, IS_AT_MOST, constant((int64_t)range.most), complaint);
}

void claim_in_time(struct checker *out, const struct fact *fact, int offset, const char *what)
{
	const struct record_fact *record = fact->record;
	struct sum since_before = just(field_of(fact, offset, 8, "time"));
	struct sum since_after = since_before;

	sum_add(&since_before, -1, record->clock_before);
	sum_add(&since_after, -1, record->clock_after);
	if (value_exists(record->clock_before))
		claim_roughly(out, since_before, IS_AT_LEAST, constant(0),
			      intern("the %s's time is before its cause", what));
	if (value_exists(record->clock_after))
		claim_roughly(out, since_after, IS_AT_MOST, constant(0),
			      intern("the %s's time is after its cause", what));
}

unsigned causes_of(const struct fact *fact)
{
	unsigned causes = 0;

	if (fact->kind == FACT_BATCH)
		return fact->batch->ring->causes | fact->event->causes;
	if (fact->event)
		return fact->event->causes;
	for_each(event, &fact->model->events)
		causes |= (*event)->causes;
	return causes;
}
