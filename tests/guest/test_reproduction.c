/* Work on a failure when the time for it has run out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "replay/confirm/confirm.h"
#include "tests/support/traces.h"

static const char padded[] = "t0: touch 9\n"
			     "t0: open e0 task-clock read_format=TOTAL_TIME_ENABLED\n"
			     "t0: spin 20000\n"
			     "t0: read e0\n"
			     "t0: reset e0\n"
			     "t0: read e0\n"
			     "t0: nap\n";

static struct finding first_finding(struct reproduction *repro)
{
	const struct features *features = session_features(repro->session);
	struct program program = parse_operations(padded);
	struct run run = session_run(repro->session, &program, &repro->error);
	assert_int_equal(run.outcome, RUN_TRACED);

	struct verdict verdict = judge(features, &program, &run.trace);
	const struct violation *violation = first_new_violation(&verdict);
	assert_non_null(violation);

	struct failure failure = failure_of_violation(features, &program, &run.trace, violation);
	verdict_free(&verdict);
	run_free(&run);
	program_free(&program);
	return finding_new(&failure);
}

static void past_the_deadline_a_failure_is_confirmed_and_loses_only_its_tail(void **state)
{
	struct reproduction repro = { .deadline = 1 };
	struct target *target =
		target_new(&(struct target_options){ .fault = "reset-clears-time" }, &repro.error);

	(void)state;
	assert_non_null(target);
	repro.session = session_new(target, &repro.error);
	assert_non_null(repro.session);

	struct finding finding = first_finding(&repro);
	finding_confirm(&finding, &repro);
	assert_true(finding.is_confirmed);
	assert_int_equal(finding.rate.runs, 1);
	finding_minimize(&finding, &repro);
	assert_int_equal(finding.shrinking, SHRINKING_CUT_SHORT);
	assert_int_equal(finding.best.recording.program.count,
			 finding.original.recording.program.count - 1);
	assert_int_equal(finding.best.claim.op + 1, finding.best.recording.program.count);
	finding_try_reproducer(&finding, &repro);
	assert_int_equal(finding.tried.rate.runs, 0);

	finding_free(&finding);
	session_delete(repro.session);
	reproduction_free(&repro);
	target_delete(target);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(past_the_deadline_a_failure_is_confirmed_and_loses_only_its_tail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
