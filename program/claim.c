#include "program/claim.h"

#include <string.h>

#include "program/fragments/drift.h"
#include "program/fragments/records.h"

static bool value_same(struct value a, struct value b)
{
	return a.kind == b.kind && a.op == b.op && a.nth == b.nth && a.type == b.type &&
	       a.offset == b.offset && a.size == b.size;
}

static bool evaluate_field(struct value value, const struct records *records, int64_t *number)
{
	const struct perf_event_header *record = find_record(records, value.type, value.nth);

	if (!record)
		return false;

	int offset = value.offset < 0 ? record->size + value.offset : value.offset;
	if (offset < 0 || offset + value.size > record->size)
		return false;
	*number =
		value.size ? record_field(record, (size_t)offset, value.size) : record_mode(record);
	return true;
}

static int64_t measure(struct value value, const struct records *records)
{
	switch (value.kind) {
	case VALUE_BYTES:
		return (int64_t)records->size;
	case VALUE_UNFRAMED:
		return unframed_bytes(records);
	case VALUE_RECORDS:
		return count_records(records, value.type);
	case VALUE_LOST:
		return count_lost(records);
	case VALUE_MISORDERED:
		return misordered_throttles(records);
	case VALUE_COOKIES:
		return count_cookies(records, value.offset);
	case VALUE_UNANSWERED:
		return unanswered_cookies(records, value.offset);
	default:
		return repeated_cookies(records);
	}
}

static bool evaluate_records(struct value value, const struct trace *trace, int64_t *number)
{
	const struct records *records = trace_yielded(trace, value.op);
	size_t size = trace->results[value.op].size, start = offsetof(struct records, data);

	if (size < start || records->size != size - start)
		return false;
	if (value.kind == VALUE_FIELD)
		return evaluate_field(value, records, number);
	*number = measure(value, records);
	return true;
}

bool value_evaluate(struct value value, const struct trace *trace, int64_t *number)
{
	if (value.kind == VALUE_TID) {
		*number = trace->header.tids[value.op];
		return *number != 0;
	}

	const struct result *result = &trace->results[value.op];
	if (value.kind == VALUE_PROGRESS || value.kind == VALUE_RETURNED) {
		*number = value.kind == VALUE_PROGRESS ? result->progress : result->is_done;
		return true;
	}
	if (!result->is_done || !value_exists(value))
		return false;
	switch (value.kind) {
	case VALUE_RESULT:
		*number = result->value;
		return true;
	case VALUE_BEGIN:
		*number = (int64_t)result->begin;
		return true;
	case VALUE_END:
		*number = (int64_t)result->end;
		return true;
	case VALUE_WORD:
		if (value.nth >= result->size / 8)
			return false;
		*number = ((const int64_t *)trace_yielded(trace, value.op))[value.nth];
		return true;
	default:
		return evaluate_records(value, trace, number);
	}
}

struct sum constant(int64_t number)
{
	struct sum sum; /* too large to be zeroed each time */

	sum.constant = number;
	sum.count = 0;
	return sum;
}

struct sum just(struct value value)
{
	struct sum sum;

	sum.constant = 0;
	sum.count = value_exists(value);
	sum.terms[0] = (struct term){ 1, value };
	return sum;
}

/* Of the terms, only those in use. */
static void sum_copy(struct sum *to, const struct sum *from)
{
	to->constant = from->constant;
	to->count = from->count;
	memcpy(to->terms, from->terms, MIN(from->count, MAX_TERMS) * sizeof(*to->terms));
}

void claim_begin(struct claim *claim, const char *complaint)
{
	claim->complaint = complaint;
	claim->premises.count = 0;
	claim->count = 0;
}

struct comparison *claim_allow(struct claim *claim, const struct sum *seen, enum relation relation,
			       const struct sum *bound)
{
	struct comparison *comparison = &claim->alternatives[claim->count++];

	sum_copy(&comparison->seen, seen);
	sum_copy(&comparison->bound, bound);
	comparison->relation = relation;
	comparison->allows_drift = false;
	return comparison;
}

bool claim_allow_once(struct claim *claim, const struct comparison *comparison)
{
	for (size_t i = 0; i < claim->count; i++)
		if (comparison_same(&claim->alternatives[i], comparison))
			return true;
	if (claim->count == MAX_ALTERNATIVES)
		return false;
	claim->alternatives[claim->count++] = *comparison;
	return true;
}

void sum_add(struct sum *sum, int64_t factor, struct value value)
{
	if (!value_exists(value) || !factor)
		return;
	if (sum->count < MAX_TERMS)
		sum->terms[sum->count] = (struct term){ factor, value };
	sum->count++;
}

bool sum_evaluate(const struct sum *sum, const struct trace *trace, int64_t *number)
{
	uint64_t total = (uint64_t)sum->constant; /* wraps, as the kernel's arithmetic does */

	if (sum->count > MAX_TERMS)
		return false;
	for (size_t i = 0; i < sum->count; i++) {
		if (!value_evaluate(sum->terms[i].value, trace, number))
			return false;
		total += (uint64_t)sum->terms[i].factor * (uint64_t)*number;
	}
	*number = (int64_t)total;
	return true;
}

static bool relates(int64_t seen, enum relation relation, int64_t bound)
{
	switch (relation) {
	case IS_EQUAL:
		return seen == bound;
	case IS_UNEQUAL:
		return seen != bound;
	case IS_AT_MOST:
		return seen <= bound;
	default:
		return seen >= bound;
	}
}

void premises_add(struct premises *premises, struct value value, enum relation relation,
		  int64_t bound)
{
	for (size_t i = 0; i < MIN(premises->count, MAX_PREMISES); i++) {
		const struct premise *old = &premises->items[i];

		if (value_same(old->value, value) && old->relation == relation &&
		    old->bound == bound)
			return;
	}
	if (premises->count < MAX_PREMISES)
		premises->items[premises->count] = (struct premise){ value, relation, bound };
	premises->count++;
}

void premises_merge(struct premises *premises, const struct premises *more)
{
	for (size_t i = 0; i < MIN(more->count, MAX_PREMISES); i++)
		premises_add(premises, more->items[i].value, more->items[i].relation,
			     more->items[i].bound);
	premises->count = MAX(premises->count, more->count);
}

bool premises_hold(const struct premises *premises, const struct trace *trace)
{
	if (premises->count > MAX_PREMISES)
		return false;
	for_each(premise, premises) {
		int64_t number;

		if (!value_evaluate(premise->value, trace, &number) ||
		    !relates(number, premise->relation, premise->bound))
			return false;
	}
	return true;
}

bool sum_same(const struct sum *a, const struct sum *b)
{
	if (a->constant != b->constant || a->count != b->count)
		return false;
	for (size_t i = 0; i < MIN(a->count, MAX_TERMS); i++)
		if (a->terms[i].factor != b->terms[i].factor ||
		    !value_same(a->terms[i].value, b->terms[i].value))
			return false;
	return true;
}

bool comparison_same(const struct comparison *a, const struct comparison *b)
{
	return a->relation == b->relation && sum_same(&a->seen, &b->seen) &&
	       sum_same(&a->bound, &b->bound);
}

bool claim_is_complete(const struct claim *claim)
{
	for (size_t i = 0; i < claim->count; i++)
		if (claim->alternatives[i].seen.count > MAX_TERMS ||
		    claim->alternatives[i].bound.count > MAX_TERMS)
			return false;
	return claim->premises.count <= MAX_PREMISES;
}

static enum truth comparison_evaluate(const struct comparison *comparison,
				      const struct trace *trace)
{
	int64_t seen, bound;

	if (!sum_evaluate(&comparison->seen, trace, &seen) ||
	    !sum_evaluate(&comparison->bound, trace, &bound))
		return CLAIM_CANNOT_TELL;
	if (comparison->allows_drift)
		bound = comparison->relation == IS_AT_MOST ? plus_drift(bound) : minus_drift(bound);
	return relates(seen, comparison->relation, bound) ? CLAIM_HOLDS : CLAIM_FAILS;
}

enum truth claim_evaluate(const struct claim *claim, const struct trace *trace)
{
	enum truth truth = CLAIM_FAILS;

	if (!premises_hold(&claim->premises, trace))
		return CLAIM_CANNOT_TELL;
	for (size_t i = 0; i < claim->count && truth == CLAIM_FAILS; i++)
		truth = comparison_evaluate(&claim->alternatives[i], trace);
	return truth;
}

static void add_values(struct values *values, const struct sum *sum)
{
	for (size_t i = 0; i < sum->count; i++)
		values->items[values->count++] = sum->terms[i].value;
}

struct values values_of(const struct claim *claim)
{
	struct values values = { .count = 0 };

	for_each(premise, &claim->premises)
		values.items[values.count++] = premise->value;
	for (size_t i = 0; i < claim->count; i++) {
		add_values(&values, &claim->alternatives[i].seen);
		add_values(&values, &claim->alternatives[i].bound);
	}
	return values;
}

static bool sum_has(const struct sum *sum, enum value_kind kind, size_t op)
{
	for (size_t i = 0; i < sum->count; i++)
		if (sum->terms[i].value.kind == kind && sum->terms[i].value.op == op)
			return true;
	return false;
}

bool claim_is_about(const struct claim *claim, enum value_kind kind)
{
	for (size_t i = 0; i < claim->count; i++)
		if (sum_has(&claim->alternatives[i].seen, kind, claim->op) ||
		    sum_has(&claim->alternatives[i].bound, kind, claim->op))
			return true;
	return false;
}

const struct comparison *comparison_of_result(const struct claim *claim, size_t op)
{
	for (size_t i = 0; i < claim->count; i++)
		if (sum_has(&claim->alternatives[i].seen, VALUE_RESULT, op) ||
		    sum_has(&claim->alternatives[i].bound, VALUE_RESULT, op))
			return &claim->alternatives[i];
	return NULL;
}
