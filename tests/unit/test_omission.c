/* What the model does not take for granted on a machine that others use. Nothing runs here. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "model/model.h"
#include "oracles/verdict.h"
#include "tests/support/traces.h"

static struct features host_features(uint64_t more_omissions, int paranoid)
{
	struct features features = features_assumed();

	features.host_omits = OMITTED_ON_EVERY_HOST | more_omissions;
	features.host_paranoid = (uint64_t)paranoid;
	features.offered &= ~features_withheld(&features);
	return features;
}

static enum certainty succeeds(struct features features, const char *operation)
{
	struct program program = parse_operations(operation);
	struct model *model = model_new(&features, &program, NULL);
	struct expectation call = model_expect(model, &program.items[0]);

	model_delete(model);
	program_free(&program);
	return call.must_fail ? NO : call.error_count ? MAYBE : YES;
}

static enum certainty counts(struct features features, const char *open)
{
	struct program program = parse_operations(open);
	struct model *model = model_new(&features, &program, NULL);

	model_advance(model, program.count);

	enum certainty follows = event_follows(model, model_event(model, 0, 0), 0);
	model_delete(model);
	program_free(&program);
	return follows;
}

static void others_move_the_limits(void **state)
{
	static const struct {
		const char *open;
		enum certainty in_guest;
	} rows[] = {
		{ "t0: open e0 breakpoint", YES },
		{ "t0: open e0 cpu-clock freq sample_period=4000", YES },
		{ "t0: open e0 cpu-clock freq sample_period=200000", NO },
		{ "t0: open e0 dummy sample_type=CALLCHAIN sample_max_stack=100", YES },
		{ "t0: open e0 dummy sample_type=CALLCHAIN sample_max_stack=200", NO },
	};

	(void)state;
	for_each_in_array(row, rows) {
		assert_int_equal(succeeds(features_assumed(), row->open), row->in_guest);
		assert_int_equal(succeeds(host_features(0, 2), row->open), MAYBE);
	}
}

static void a_host_is_given_no_address(void **state)
{
	static const char *const opens[] = { "t0: open e0 pmu name=kprobe config2=4096",
					     "t0: open e0 raw type=5 config1=4096",
					     "t0: open e0 raw type=2 config=1" };
	struct features host = host_features(0, 2);

	(void)state;
	for_each_in_array(open, opens) {
		AUTO(program) program = parse_operations(*open);

		assert_int_equal(op_omission(&host, &program.items[0]), OMIT_RAW);
	}
}

static void others_may_hold_the_counters(void **state)
{
	static const char *const opens[] = { "t0: open e0 hardware name=" CYCLES,
					     "t0: open e0 hardware pinned name=" CYCLES };

	(void)state;
	for_each_in_array(open, opens) {
		assert_int_equal(counts(features_assumed(), *open), YES);
		assert_int_equal(counts(host_features(0, 2), *open), MAYBE);
	}
	assert_int_equal(counts(host_features(0, 2), "t0: open e0 page-faults"), YES);
}

static bool has_floor(struct features features, const char *source)
{
	char *text = format("t0: open e0 %s\nt0: spin 200\nt0: read e0\n", source);
	struct program program = parse_operations(text);
	bool is_claimed = false;
	struct trace trace = model_predict(&features, &program);
	struct claims claims =
		claims_about(&features, &program, &trace, oracle_named("time.clock"));
	for_each(claim, &claims)
		is_claimed |= strstr(claim->complaint, "less time") != NULL;
	free(claims.items);
	trace_free(&trace);
	program_free(&program);
	free(text);
	return is_claimed;
}

static void others_may_make_holes_in_a_cpu_clock(void **state)
{
	(void)state;
	assert_true(has_floor(features_assumed(), "cpu-clock"));
	assert_false(has_floor(host_features(0, 2), "cpu-clock"));
	assert_true(has_floor(host_features(0, 2), "task-clock"));
}

static void a_user_is_held_to_the_machines_level(void **state)
{
	(void)state;
	assert_int_equal(succeeds(host_features(0, 2), "t0: open e0 dummy"), YES);
	assert_int_equal(succeeds(host_features(BIT(OMIT_PRIVILEGE), 2), "t0: open e0 dummy"), NO);
	assert_int_equal(succeeds(host_features(BIT(OMIT_PRIVILEGE), -1), "t0: open e0 dummy"),
			 YES);
}

static void an_unread_log_is_no_evidence(void **state)
{
	struct recording run = load_trace("reset-skips-children", "sound");

	(void)state;
	for (int is_unread = 0; is_unread <= 1; is_unread++) {
		run.features.host_omits =
			OMITTED_ON_EVERY_HOST | (is_unread ? BIT(OMIT_KERNEL_LOG) : 0);

		struct verdict verdict = judge(&run.features, &run.program, &run.trace);
		assert_int_equal(verdict.tally.claims[oracle_named("kernel.crash")], !is_unread);
		verdict_free(&verdict);
	}
	recording_free(&run);
}

static void a_stored_trace_remembers_the_host(void **state)
{
	struct recording run = load_trace("reset-skips-children", "sound"), again;
	struct text text = { 0 };
	struct error error;

	(void)state;
	recording_print(&run, &text);
	assert_null(strstr(text.data, "host_"));
	text_truncate(&text, 0);
	run.features.host_omits = OMITTED_ON_EVERY_HOST;
	run.features.host_paranoid = (uint64_t)-1;
	recording_print(&run, &text);
	assert_true(recording_parse(&again, "test", &text, &error));
	assert_int_equal(again.features.host_omits, OMITTED_ON_EVERY_HOST);
	assert_int_equal(again.features.host_paranoid, -1);
	recording_free(&again);
	recording_free(&run);
	text_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(others_move_the_limits),
		cmocka_unit_test(a_host_is_given_no_address),
		cmocka_unit_test(others_may_hold_the_counters),
		cmocka_unit_test(others_may_make_holes_in_a_cpu_clock),
		cmocka_unit_test(a_user_is_held_to_the_machines_level),
		cmocka_unit_test(an_unread_log_is_no_evidence),
		cmocka_unit_test(a_stored_trace_remembers_the_host),
	};

	return cmocka_run_group_tests_name("omission", tests, NULL, NULL);
}
