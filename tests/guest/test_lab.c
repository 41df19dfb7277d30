/* Work on a failure when the time for it has run out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "replay/confirm/confirm.h"

static const char padded[] = "perfidy program 1\n"
			     "t0: touch 9\n"
			     "t0: open e0 task-clock read_format=TOTAL_TIME_ENABLED\n"
			     "t0: spin 20000\n"
			     "t0: read e0\n"
			     "t0: reset e0\n"
			     "t0: read e0\n"
			     "t0: nap\n";

static struct finding first_finding(struct lab *lab)
{
	const struct features *features = session_features(lab->session);
	struct text text = { 0 };
	struct program program;

	text_add(&text, "%s", padded);
	assert_true(program_parse(&program, "padded", &text, &lab->error));

	struct run run = session_run(lab->session, &program, &lab->error);
	assert_int_equal(run.outcome, RUN_TRACED);

	struct verdict verdict = judge(features, &program, &run.trace);
	const struct failure *failure = first_new_failure(&verdict);
	assert_non_null(failure);

	struct sighting sighting = sighting_of_failure(features, &program, &run.trace, failure);
	verdict_free(&verdict);
	run_free(&run);
	program_free(&program);
	text_free(&text);
	return finding_new(&sighting);
}

static void past_the_deadline_a_failure_is_confirmed_and_loses_only_its_tail(void **state)
{
	struct lab lab = { .deadline = 1 };
	struct target *target =
		target_new(&(struct target_options){ .fault = "reset-clears-time" }, &lab.error);

	(void)state;
	assert_non_null(target);
	lab.session = session_new(target, &lab.error);
	assert_non_null(lab.session);

	struct finding finding = first_finding(&lab);
	finding_confirm(&finding, &lab);
	assert_true(finding.is_confirmed);
	assert_int_equal(finding.rate.runs, 1);
	finding_minimize(&finding, &lab);
	assert_int_equal(finding.shrinking, SHRINKING_CUT_SHORT);
	assert_int_equal(finding.best.recording.program.count,
			 finding.original.recording.program.count - 1);
	assert_int_equal(finding.best.claim.op + 1, finding.best.recording.program.count);
	finding_try_reproducer(&finding, &lab);
	assert_int_equal(finding.reproducer_rate.runs, 0);

	finding_free(&finding);
	session_delete(lab.session);
	lab_free(&lab);
	target_delete(target);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(past_the_deadline_a_failure_is_confirmed_and_loses_only_its_tail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
