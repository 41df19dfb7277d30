/* What `perfidy diff` makes of two recorded runs. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "replay/reproduce/compare.h"
#include "tests/support/traces.h"

static struct contrast compare(const struct recording *a, const struct recording *b)
{
	return compare_runs(&(struct run_to_check){ &a->features, &a->program, &a->trace, 0 },
			    &(struct run_to_check){ &b->features, &a->program, &b->trace, 0 });
}

/* As a sound kernel with every feature would run it; nothing is yielded. */
static struct recording predict(const char *operations)
{
	struct recording run = { .features = features_assumed(),
				 .program = parse_operations(operations) };

	run.trace = model_predict(&run.features, &run.program);
	return run;
}

/* The last operation yields `first` in one run and `second` in the other. */
static enum likeness likeness_of(const char *operations, int64_t first, int64_t second)
{
	struct recording a = predict(operations), b = predict(operations);

	trace_yield(&a.trace, a.program.count - 1, &first, sizeof(first));
	trace_yield(&b.trace, b.program.count - 1, &second, sizeof(second));

	enum likeness likeness = compare(&a, &b).likeness;
	recording_free(&a);
	recording_free(&b);
	return likeness;
}

static void every_run_agrees_with_itself(void **state)
{
	static const char *const kinds[] = { "sound", "broken", "known" };
	uint64_t compared[TOPICS] = { 0 };

	(void)state;
	for_each_in_array(kind, kinds) {
		glob_t names = trace_names(*kind);

		for (size_t i = 0; i < names.gl_pathc; i++) {
			struct recording run = load_trace(names.gl_pathv[i], *kind);
			struct contrast contrast = compare(&run, &run);

			assert_int_equal(contrast.likeness, RUNS_AGREE);
			for (int topic = 0; topic < TOPICS; topic++)
				compared[topic] += contrast.compared[topic];
			recording_free(&run);
		}
		globfree(&names);
	}
	for_each_in_array(count, compared)
		assert_true(*count > 0);
}

static void assert_tells_apart(const struct recording *a, const struct recording *b,
			       const char *complaint)
{
	struct contrast contrast = compare(a, b);

	assert_int_equal(contrast.likeness, RUNS_DIFFER);
	assert_non_null(strstr(contrast.violation.claim.complaint, complaint));
	assert_int_equal(claim_evaluate(&contrast.violation.claim, &a->trace), CLAIM_FAILS);
	assert_int_equal(claim_evaluate(&contrast.violation.claim, &b->trace), CLAIM_HOLDS);
	assert_true(contrast_repeats(&contrast, &contrast));
}

static void the_claim_fails_on_the_first_side_only(void **state)
{
	static const struct {
		const char *fault, *complaint;
	} rows[] = {
		{ "unknown-flags-ignored", "gives EINVAL" },
		{ "reset-skips-children", "the count differs" },
		{ "disable-restarts-period", "the number of samples differs" },
		{ "fork-needs-task-bit", "PERF_RECORD_FORK records differs" },
		{ "signal-needs-ring", "SIGIO" },
	};

	(void)state;
	for_each_in_array(row, rows) {
		struct recording sound = load_trace(row->fault, "sound");
		struct recording broken = load_trace(row->fault, "broken");

		assert_tells_apart(&broken, &sound, row->complaint);
		assert_tells_apart(&sound, &broken, row->complaint);
		recording_free(&sound);
		recording_free(&broken);
	}
}

static void times_are_not_compared(void **state)
{
	struct recording sound = load_trace("stopped-task-time", "sound");
	struct recording broken = load_trace("stopped-task-time", "broken");

	(void)state;
	assert_int_equal(compare(&broken, &sound).likeness, RUNS_AGREE);
	recording_free(&sound);
	recording_free(&broken);
}

static void only_exact_counts_are_compared(void **state)
{
	(void)state;
	assert_int_equal(likeness_of("t0: open e0 breakpoint\nt0: write 3\nt0: read e0", 3, 4),
			 RUNS_DIFFER);
	/* That both are wrong is for an oracle to say. */
	assert_int_equal(likeness_of("t0: open e0 breakpoint\nt0: write 3\nt0: read e0", 4, 4),
			 RUNS_AGREE);
	assert_int_equal(likeness_of("t0: open e0 task-clock\nt0: read e0", 3, 4), RUNS_AGREE);
	assert_int_equal(
		likeness_of("t0: open e0 hardware name=" CYCLES "\nt0: spin 9\nt0: read e0", 3, 4),
		RUNS_AGREE);
	assert_int_equal(likeness_of("t0: open e0 raw type=0\nt0: read e0", 3, 4), RUNS_AGREE);
	assert_int_equal(likeness_of("t0: open e0 page-faults target=all cpu=0\nt0: touch 3\n"
				     "t0: read e0",
				     3, 4),
			 RUNS_AGREE);
	assert_int_equal(likeness_of("t0: open e0 breakpoint\nt0: thread t1\n"
				     "race\nt0: write 9\nt1: read e0\nend",
				     3, 4),
			 RUNS_AGREE);
}

static void what_an_erratic_bug_decides_is_not_compared(void **state)
{
	(void)state;
	assert_int_equal(likeness_of("t0: open e0 breakpoint sample_period=9\nt0: async e0\n"
				     "t0: period e0 5\nt0: write 1\nt0: signals",
				     0, 1),
			 RUNS_AGREE);
	assert_int_equal(
		likeness_of("t0: open e0 breakpoint sample_period=9 disabled\nt0: async e0\n"
			    "t0: period e0 5\nt0: enable e0\nt0: write 1\nt0: signals",
			    0, 1),
		RUNS_DIFFER);
}

static void descriptors_are_not_compared(void **state)
{
	struct recording a = predict("t0: open e0 dummy"), b = predict("t0: open e0 dummy");

	(void)state;
	a.trace.results[0].value = 8;
	b.trace.results[0].value = 11;
	assert_int_equal(compare(&a, &b).likeness, RUNS_AGREE);
	recording_free(&a);
	recording_free(&b);
}

static void a_missing_feature_explains(void **state)
{
	const char *program = "t0: open e0 dummy read_format=LOST\nt0: read e0";
	struct recording old = predict(program), recent = predict(program);

	(void)state;
	old.trace.results[0].value = -EINVAL;
	old.trace.results[1].value = -EBADF;
	assert_tells_apart(&old, &recent, "open gives EINVAL, and on the other kernel it succeeds");

	/* What else it lacks is not to blame. */
	old.features.offered &= ~BIT(FEATURE_BPF);
	assert_int_equal(compare(&old, &recent).likeness, RUNS_DIFFER);
	old.features.read_formats &= ~(uint64_t)PERF_FORMAT_LOST;
	assert_int_equal(compare(&old, &recent).likeness, RUNS_DIFFER_BY_FEATURE);
	assert_string_equal(compare(&old, &recent).feature, "read_formats");
	assert_string_equal(compare(&recent, &old).feature, "read_formats");
	recording_free(&old);
	recording_free(&recent);
}

static void nothing_is_compared_after_the_runs_part(void **state)
{
	const char *program = "t0: open e0 raw type=0\nt0: close e0\nt0: open e1 dummy";
	struct recording a = predict(program), b = predict(program);

	(void)state;
	a.trace.results[0].value = -ENOENT;
	a.trace.results[1].value = -EBADF;
	a.trace.results[2].value = -EMFILE;
	assert_int_equal(compare(&a, &b).likeness, RUNS_AGREE);
	recording_free(&a);
	recording_free(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_run_agrees_with_itself),
		cmocka_unit_test(the_claim_fails_on_the_first_side_only),
		cmocka_unit_test(times_are_not_compared),
		cmocka_unit_test(only_exact_counts_are_compared),
		cmocka_unit_test(what_an_erratic_bug_decides_is_not_compared),
		cmocka_unit_test(descriptors_are_not_compared),
		cmocka_unit_test(a_missing_feature_explains),
		cmocka_unit_test(nothing_is_compared_after_the_runs_part),
	};

	return cmocka_run_group_tests_name("compare", tests, NULL, NULL);
}
