/* Each oracle against a sound trace and a broken one. tests/record-traces.sh stores them. */
#include <glob.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/intern.h"
#include "generators/generate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "replay/operand.h"
#include "tests/support/traces.h"

static size_t count_claims(const struct recording *run, int oracle, enum truth truth)
{
	struct claims claims = claims_about(&run->features, &run->program, &run->trace, oracle);
	size_t count = 0;

	for_each(claim, &claims)
		count += claim_evaluate(claim, &run->trace) == truth;
	free(claims.items);
	return count;
}

/* How many failures are new; `bugs` gets the names of the others. */
static size_t new_failures(const struct recording *run, const char **bugs)
{
	struct verdict verdict = judge(&run->features, &run->program, &run->trace);
	size_t count = 0;

	*bugs = "";
	for_each(violation, &verdict.violations) {
		assert_int_equal(claim_evaluate(&violation->claim, &run->trace), CLAIM_FAILS);
		if (violation->bug == NONE)
			count++;
		else
			*bugs = intern("%s%s", *bugs, known_bugs[violation->bug]->name);
	}
	verdict_free(&verdict);
	return count;
}

static void each_oracle_tells_sound_from_broken(void **state)
{
	glob_t faults = trace_names("broken");
	uint64_t proven = BIT(oracle_named("kernel.crash")) | BIT(oracle_named("kernel.hang"));

	(void)state;
	proven |= BIT(oracle_named("ring.callchain")); /* by test_edited_traces.c */
	proven |= BIT(oracle_named("program.expect")); /* by test_expect.c */
	for (size_t i = 0; i < faults.gl_pathc; i++) {
		struct recording sound = load_trace(faults.gl_pathv[i], "sound");
		struct recording broken = load_trace(faults.gl_pathv[i], "broken");

		for (int oracle = 0; oracle < oracle_count(); oracle++)
			if (count_claims(&sound, oracle, CLAIM_HOLDS) &&
			    !count_claims(&sound, oracle, CLAIM_FAILS) &&
			    count_claims(&broken, oracle, CLAIM_FAILS))
				proven |= BIT(oracle);
		recording_free(&sound);
		recording_free(&broken);
	}
	globfree(&faults);
	for_each_bit(oracle, ~proven & (BIT(oracle_count()) - 1))
		print_message("# no pair of traces for %s\n", oracle_promise(oracle)->name);
	assert_int_equal(count_bits(proven), oracle_count());
}

static void no_known_bug_hides_a_fault(void **state)
{
	glob_t faults = trace_names("broken");
	const char *bugs;

	(void)state;
	for (size_t i = 0; i < faults.gl_pathc; i++) {
		struct recording broken = load_trace(faults.gl_pathv[i], "broken");

		if (new_failures(&broken, &bugs) != 1)
			fail_msg("%s is misjudged", faults.gl_pathv[i]);
		recording_free(&broken);
	}
	globfree(&faults);
}

static void no_sound_trace_raises_an_alarm(void **state)
{
	glob_t names = trace_names("sound");
	const char *bugs;

	(void)state;
	for (size_t i = 0; i < names.gl_pathc; i++) {
		struct recording run = load_trace(names.gl_pathv[i], "sound");

		if (new_failures(&run, &bugs))
			fail_msg("%s is misjudged", names.gl_pathv[i]);
		recording_free(&run);
	}
	globfree(&names);
}

static void an_ioctl_that_succeeds_returns_zero(void **state)
{
	struct recording run = load_trace("refresh-replaces", "sound");
	int oracle = oracle_named("call.result");
	size_t changed = 0;

	(void)state;
	for (size_t i = 0; i < run.program.count; i++) {
		if (run.program.items[i].kind != OP_REFRESH)
			continue;
		assert_int_equal(count_claims(&run, oracle, CLAIM_FAILS), changed);
		run.trace.results[i].value = 1;
		changed++;
	}
	assert_int_equal(count_claims(&run, oracle, CLAIM_FAILS), 2);
	recording_free(&run);
}

static void the_emulator_may_leap_and_a_real_pmu_may_not(void **state)
{
	struct recording run = load_trace("emulator-leap", "sound");
	const char *bugs;

	(void)state;
	assert_int_equal(new_failures(&run, &bugs), 0);
	run.features.offered |= BIT(FEATURE_STEADY_COUNTERS);
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

static void each_known_bug_is_recognized(void **state)
{
	const char *bugs;

	(void)state;
	for_each_bug(bug) {
		if (known_bugs[bug]->crashes[0] || known_bugs[bug]->withholds)
			continue;

		struct recording run = load_trace(known_bugs[bug]->name, "known");

		if (new_failures(&run, &bugs) || strcmp(bugs, known_bugs[bug]->name) != 0)
			fail_msg("%s is misjudged", known_bugs[bug]->name);
		recording_free(&run);
	}
}

static void a_crash_is_known_by_title_and_precondition(void **state)
{
	const struct known_bug *spec = &period_after_removal_warns;
	char *path = format("%s/corpus/known/%s.txt", source_tree(), spec->name);
	struct features features = features_assumed();
	struct operand operand;
	struct error error;

	(void)state;
	assert_true(operand_load(&operand, path, &error));

	struct program *program = &operand.recording.program;
	assert_int_equal(judge_crash(&features, program, spec->crashes[0]), bug_named(spec->name));
	assert_int_equal(judge_crash(&features, program, "WARNING in perf_read"), NONE);
	program->items[0].attr.is.remove_on_exec = 0;
	assert_int_equal(judge_crash(&features, program, spec->crashes[0]), NONE);
	operand_free(&operand);
	free(path);
}

static void a_disabled_event_is_enough_for_a_sleeping_context_to_warn(void **state)
{
	struct program program =
		parse_operations("t0: open e0 dummy\nt0: open e1 dummy cpu=0 in_cgroup=a\n"
				 "t0: open e2 breakpoint target=all cpu=0 disabled\n");
	struct features features = features_assumed();
	const char *title = sleeping_context_warns.crashes[0];

	(void)state;
	assert_int_equal(judge_crash(&features, &program, title),
			 bug_named("sleeping-context-warns"));
	program.items[2].attr.is.disabled = 0;
	assert_int_equal(judge_crash(&features, &program, title), NONE);
	program.items[2] = op_new(OP_RESOURCES, 0);
	assert_int_equal(judge_crash(&features, &program, title),
			 bug_named("sleeping-context-warns"));
	program_free(&program);
}

static void a_wrong_value_and_a_crash_may_have_one_cause(void **state)
{
	AUTO(program) program = parse_operations("t0: open e0 uprobe watch=2\n");
	struct features features = features_assumed();
	const char *title = appended_probe_is_idle.crashes[1];

	(void)state;
	assert_int_equal(judge_crash(&features, &program, title), appended_probe_is_idle_index);
	program.items[0].arg[OPEN_WATCH] = 0;
	assert_int_equal(judge_crash(&features, &program, title), NONE);
}

static int judge_two_joiners(const char *before, const char *after)
{
	char *text = format("t0: open e0 task-clock\nt0: thread t1\n%s"
			    "t0: open e1 hardware name=cycles group=e0\n"
			    "t1: open e2 hardware name=cycles target=t0 group=e0\n%s",
			    before, after);
	struct program program = parse_operations(text);
	struct features features = features_assumed();
	int bug = judge_crash(&features, &program, "task hung in __do_sys_perf_event_open");

	program_free(&program);
	free(text);
	return bug;
}

static void a_hung_open_is_known_only_where_two_moves_race(void **state)
{
	(void)state;
	assert_int_equal(judge_two_joiners("race\n", "end\n"), bug_named("racing-moves-deadlock"));
	assert_int_equal(judge_two_joiners("", ""), NONE);
}

static int64_t *last_words(struct recording *run)
{
	return (int64_t *)(run->trace.data.data +
			   run->trace.results[run->program.count - 1].offset);
}

static void only_a_cpus_orphan_gains_time_from_before_the_program(void **state)
{
	struct recording run = load_trace("orphan-gains-time", "known");
	const char *bugs;

	(void)state;
	last_words(&run)[1] = SECOND;
	assert_int_equal(new_failures(&run, &bugs), 1);
	for (size_t i = 0; i < 2; i++) {
		run.program.items[i].arg[OPEN_TARGET] = TARGET_ALL;
		run.program.items[i].arg[OPEN_CPU] = 0;
	}
	assert_int_equal(new_failures(&run, &bugs), 0);
	assert_string_equal(bugs, "orphan-gains-time");

	/* Longer than the machine has been up. */
	last_words(&run)[1] = 10 * SECOND;
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

static void a_bug_excuses_only_the_value_that_it_predicts(void **state)
{
	struct recording run = load_trace("reset-keeps-dead-children", "known");
	int64_t *count = last_words(&run);
	const char *bugs;

	(void)state;
	assert_int_equal(*count, 5);
	*count = 4;
	assert_int_equal(new_failures(&run, &bugs), 1);

	/* As on a kernel that has been mended. */
	*count = 0;
	assert_int_equal(new_failures(&run, &bugs), 0);
	assert_string_equal(bugs, "");
	recording_free(&run);
}

static void a_race_excuses_only_where_it_has_a_rival(void **state)
{
	struct recording idle = load_trace("idle-page", "wrong");
	struct recording busy = load_trace("page-meets-switch", "wrong");
	const char *bugs;

	(void)state;
	assert_int_equal(new_failures(&idle, &bugs), 1);
	assert_int_equal(new_failures(&busy, &bugs), 0);
	assert_string_equal(bugs, "page-update-races");
	recording_free(&idle);
	recording_free(&busy);
}

static void a_page_may_lead_a_read_but_not_the_clock(void **state)
{
	struct recording run = load_trace("page-ahead-of-read", "wrong");
	const char *bugs;

	(void)state;
	assert_int_equal(new_failures(&run, &bugs), 0);
	assert_string_equal(bugs, "page-runs-ahead");
	last_words(&run)[ENABLED] += SECOND;
	last_words(&run)[RUNNING] += SECOND;
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

static void even_the_emulator_leaps_only_so_far(void **state)
{
	struct recording run = load_trace("cgroup-switch-stops-pmu", "known");
	const char *bugs;

	(void)state;
	last_words(&run)[COUNT] = INT64_C(1000000000000000);
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

/* Its four samples need four of the shorter period. */
static void either_of_two_racing_periods_may_win(void **state)
{
	struct recording run = load_trace("raced-periods", "sound");
	const char *bugs;

	(void)state;
	last_words(&run)[COUNT] = 4 * INT64_C(250000);
	assert_int_equal(new_failures(&run, &bugs), 0);
	last_words(&run)[COUNT]--;
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

static void only_a_merged_signal_may_keep_an_earlier_code(void **state)
{
	struct recording run = load_trace("hangup-swallows-signal", "sound");
	const char *bugs;

	(void)state;
	last_words(&run)[SIGNALS_COUNT] = 2;
	assert_int_equal(new_failures(&run, &bugs), 1);
	last_words(&run)[SIGNALS_CODE] = POLL_IN;
	assert_int_equal(new_failures(&run, &bugs), 0);
	recording_free(&run);
}

static void a_signal_names_the_descriptor_of_when_it_was_sent(void **state)
{
	struct recording run = load_trace("signal-outlives-owner", "sound");
	const char *bugs;

	(void)state;
	last_words(&run)[SIGNALS_FD]++;
	assert_int_equal(new_failures(&run, &bugs), 1);
	recording_free(&run);
}

/* A broken kernel may answer anything, and the sanitizers are watching. */
static void any_results_can_be_judged(void **state)
{
	struct features features = features_assumed();
	size_t violations = 0;

	(void)state;
	for (uint64_t number = 0; number < 400; number++) {
		struct program program = generate(&features, &(struct areas){ 0 }, 7, number);
		struct trace trace = model_predict(&features, &program);

		for (size_t op = number % 7; op < program.count; op += 7)
			trace.results[op].value = trace.results[op].value < 0 ? 8 : -1;

		struct verdict verdict = judge(&features, &program, &trace);
		violations += verdict.violations.count > 0;
		verdict_free(&verdict);
		trace_free(&trace);
		program_free(&program);
	}
	assert_in_range(violations, 200, 400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_oracle_tells_sound_from_broken),
		cmocka_unit_test(no_known_bug_hides_a_fault),
		cmocka_unit_test(no_sound_trace_raises_an_alarm),
		cmocka_unit_test(an_ioctl_that_succeeds_returns_zero),
		cmocka_unit_test(the_emulator_may_leap_and_a_real_pmu_may_not),
		cmocka_unit_test(each_known_bug_is_recognized),
		cmocka_unit_test(a_crash_is_known_by_title_and_precondition),
		cmocka_unit_test(a_disabled_event_is_enough_for_a_sleeping_context_to_warn),
		cmocka_unit_test(a_wrong_value_and_a_crash_may_have_one_cause),
		cmocka_unit_test(a_hung_open_is_known_only_where_two_moves_race),
		cmocka_unit_test(only_a_cpus_orphan_gains_time_from_before_the_program),
		cmocka_unit_test(a_bug_excuses_only_the_value_that_it_predicts),
		cmocka_unit_test(a_race_excuses_only_where_it_has_a_rival),
		cmocka_unit_test(a_page_may_lead_a_read_but_not_the_clock),
		cmocka_unit_test(even_the_emulator_leaps_only_so_far),
		cmocka_unit_test(either_of_two_racing_periods_may_win),
		cmocka_unit_test(only_a_merged_signal_may_keep_an_earlier_code),
		cmocka_unit_test(a_signal_names_the_descriptor_of_when_it_was_sent),
		cmocka_unit_test(any_results_can_be_judged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
