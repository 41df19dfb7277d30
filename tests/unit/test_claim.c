/* Claims: what they evaluate to on a trace, and how they read. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "program/headline.h"
#include "tests/support/traces.h"

enum {
	FIRST_READ,
	SECOND_READ,
	FAILED_CALL,
	DRAIN,
	UNFINISHED,
	OPS
};

#define RECORD(type, size) ((uint64_t)(size) << 48 | (type))

static struct trace trace;

static int set_up(void **state)
{
	static const uint64_t first[] = { 10, 1000000 }, second[] = { 25, 1002000 };
	/* clang-format off */
	static const uint64_t ring[] = {
		64,
		RECORD(PERF_RECORD_SAMPLE, 16), 7,
		RECORD(PERF_RECORD_LOST, 24), 1, 5,
		RECORD(PERF_RECORD_SAMPLE, 16), 9,
		RECORD(PERF_RECORD_SAMPLE, 16), /* cut off */
	};
	/* clang-format on */

	(void)state;
	trace = trace_new(OPS);
	for (int op = 0; op < UNFINISHED; op++)
		trace.results[op].is_done = true;
	trace.results[FAILED_CALL].value = -EINVAL;
	trace_yield(&trace, FIRST_READ, first, sizeof(first));
	trace_yield(&trace, SECOND_READ, second, sizeof(second));
	trace_yield(&trace, DRAIN, ring, sizeof(ring));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	trace_free(&trace);
	return 0;
}

static struct claim claim_that(struct value value, enum relation relation, struct sum bound)
{
	return (struct claim){ .count = 1,
			       .alternatives = { { just(value), bound, relation, false } } };
}

static enum truth truth_of(struct value value, enum relation relation, int64_t bound)
{
	struct claim claim = claim_that(value, relation, constant(bound));

	return claim_evaluate(&claim, &trace);
}

static void assert_explains(const struct claim *claim, const char *expected)
{
	struct text text = { 0 };

	claim_explain(claim, &trace, "", &text);
	assert_string_equal(text.data, expected);
	text_free(&text);
}

static void each_relation_turns_at_its_bound(void **state)
{
	static const bool holds[][3] = {
		[IS_EQUAL] = { false, true, false },
		[IS_UNEQUAL] = { true, false, true },
		[IS_AT_MOST] = { false, true, true },
		[IS_AT_LEAST] = { true, true, false },
	};

	(void)state;
	for (enum relation relation = IS_EQUAL; relation <= IS_AT_LEAST; relation++)
		for (int i = 0; i < 3; i++)
			assert_int_equal(truth_of(word_of(FIRST_READ, 0, "count"), relation, 9 + i),
					 holds[relation][i] ? CLAIM_HOLDS : CLAIM_FAILS);
}

static void what_was_not_seen_cannot_fail(void **state)
{
	struct claim claim = claim_that(word_of(FIRST_READ, 0, "count"), IS_EQUAL, constant(0));

	(void)state;
	assert_int_equal(truth_of(value_of(VALUE_RESULT, UNFINISHED), IS_EQUAL, 1),
			 CLAIM_CANNOT_TELL);
	assert_int_equal(truth_of(word_of(FIRST_READ, 2, "id"), IS_EQUAL, 1), CLAIM_CANNOT_TELL);
	assert_int_equal(truth_of(value_of(VALUE_TID, 1), IS_EQUAL, 1), CLAIM_CANNOT_TELL);

	premises_add(&claim.premises, value_of(VALUE_RESULT, FIRST_READ), IS_EQUAL, 0);
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_FAILS);
	premises_add(&claim.premises, value_of(VALUE_RESULT, FAILED_CALL), IS_EQUAL, 0);
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_CANNOT_TELL);
}

static void a_claim_that_is_too_long_is_not_cut_short(void **state)
{
	struct value count = word_of(FIRST_READ, 0, "count");
	struct claim claim = claim_that(count, IS_EQUAL, constant(1));

	(void)state;
	for (int i = 0; i <= MAX_PREMISES; i++)
		premises_add(&claim.premises, count, IS_AT_MOST, 100 + i);
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_CANNOT_TELL);
	claim.premises.count = 0;
	for (int i = 0; i <= MAX_TERMS; i++)
		sum_add(&claim.alternatives[0].bound, 1, count);
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_CANNOT_TELL);
}

static void one_alternative_is_enough(void **state)
{
	struct value count = word_of(SECOND_READ, 0, "count");
	struct claim claim = claim_that(count, IS_EQUAL, constant(4));

	(void)state;
	claim.alternatives[claim.count++] = claim.alternatives[0];
	sum_add(&claim.alternatives[1].bound, 2, word_of(FIRST_READ, 0, "count"));
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_FAILS);
	assert_explains(&claim, "expected: r1.count == 4\n"
				"      or: r1.count == 2 * r0.count + 4, that is == 24\n"
				"    seen: 25\n");
	claim.alternatives[1].bound.constant = 5;
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_HOLDS);
}

static void drift_is_allowed_only_between_clocks(void **state)
{
	struct claim claim = claim_that(word_of(SECOND_READ, 1, "enabled"), IS_AT_MOST,
					just(word_of(FIRST_READ, 1, "enabled")));

	(void)state;
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_FAILS);
	claim.alternatives[0].allows_drift = true;
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_HOLDS);
	claim.alternatives[0].bound.constant = -100000;
	assert_int_equal(claim_evaluate(&claim, &trace), CLAIM_FAILS);
}

static void records_are_counted_and_read(void **state)
{
	struct value field = {
		.kind = VALUE_FIELD, .op = DRAIN, .type = PERF_RECORD_SAMPLE, .offset = 8, .size = 8
	};

	(void)state;
	assert_int_equal(truth_of(records_of(DRAIN, PERF_RECORD_SAMPLE), IS_EQUAL, 2), CLAIM_HOLDS);
	assert_int_equal(truth_of(value_of(VALUE_LOST, DRAIN), IS_EQUAL, 5), CLAIM_HOLDS);
	assert_int_equal(truth_of(value_of(VALUE_UNFRAMED, DRAIN), IS_EQUAL, 8), CLAIM_HOLDS);
	assert_int_equal(truth_of(field, IS_EQUAL, 7), CLAIM_HOLDS);
	field.nth = 1;
	assert_int_equal(truth_of(field, IS_EQUAL, 9), CLAIM_HOLDS);
	field.offset = 16;
	assert_int_equal(truth_of(field, IS_EQUAL, 9), CLAIM_CANNOT_TELL);
}

static void a_result_is_explained_as_an_errno(void **state)
{
	struct claim claim =
		claim_that(value_of(VALUE_RESULT, FAILED_CALL), IS_EQUAL, constant(-EBADF));

	(void)state;
	assert_explains(&claim, "expected: r2.result == -EBADF\n    seen: -EINVAL\n");
}

static void a_headline_says_which_way_the_value_is_off(void **state)
{
	static const char point[] = "SIGIO came at the wrong point of the workload";
	static const struct {
		const char *complaint;
		int64_t seen, due;
		const char *headline;
	} rows[] = {
		{ point, 0, 5, "no SIGIO came during the workload" },
		{ point, 4, 5, "SIGIO came too early in the workload" },
		{ point, 6, 5, "SIGIO came too late in the workload" },
		{ point, 6, 0, "SIGIO came during the workload, though none was due" },
		{ "the number of SIGTRAPs is wrong", 0, 1, "no SIGTRAP came" },
		{ "the number of samples is wrong", 2, 3, "too few samples came" },
		{ "the number of PERF_RECORD_EXIT records is wrong", 1, 0,
		  "a PERF_RECORD_EXIT record came, though none was due" },
		{ "the count is wrong", 0, 5, "the event counted nothing" },
		{ "the count is wrong", -1, 0, "the count is too low" },
		{ "PERF_FORMAT_LOST is wrong", 1, 0, "PERF_FORMAT_LOST is too high" },
		{ "time_enabled grew by less than the target ran", 0, 9,
		  "time_enabled stood still while the target ran" },
		{ "time_enabled grew by less than the target ran", 1, 9,
		  "time_enabled grew by less than the target ran" },
		{ "the count went back", -1, 0, "the count went back" },
	};

	(void)state;
	for_each_in_array(row, rows) {
		struct claim claim =
			claim_that(value_of(VALUE_RESULT, DRAIN), IS_EQUAL, constant(row->due));

		claim.complaint = row->complaint;
		claim.alternatives[0].seen.constant = row->seen;
		assert_string_equal(claim_headline(&claim, &trace), row->headline);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_relation_turns_at_its_bound),
		cmocka_unit_test(what_was_not_seen_cannot_fail),
		cmocka_unit_test(a_claim_that_is_too_long_is_not_cut_short),
		cmocka_unit_test(one_alternative_is_enough),
		cmocka_unit_test(drift_is_allowed_only_between_clocks),
		cmocka_unit_test(records_are_counted_and_read),
		cmocka_unit_test(a_result_is_explained_as_an_errno),
		cmocka_unit_test(a_headline_says_which_way_the_value_is_off),
	};

	return cmocka_run_group_tests_name("claim", tests, set_up, tear_down);
}
