/* A baseline passes a rare failure only after as many runs as would have shown it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fuzzer/ledger/baseline.h"
#include "tests/support/traces.h"

static void one_in_four_hundred_takes_thousands_of_runs(void **state)
{
	struct error error;
	struct target *target = target_new(&(struct target_options){ .fault = "none" }, &error);
	AUTO(program) program = parse_operations("t0: open e0 dummy\n");
	AUTO(log) programs = { 0 };
	const struct symptom crash = { .is_crash = true, .bug = NONE, .key = "WARNING in f" };

	(void)state;
	assert_non_null(target);

	struct session *session = session_new(target, &error);
	assert_non_null(session);
	log_add_program(&programs, &program);

	struct answer answer = baseline_ask(session, &programs, &crash, (struct rate){ 1, 400 });
	if (answer.kind == ANSWER_PASSES) /* (399/400) ^ 2760 is one in a thousand */
		assert_in_range(answer.rate.runs, 2760, 3000);
	else
		assert_string_equal(answer.reason, "it is too rare to rule out in the time");
	session_delete(session);
	target_delete(target);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_in_four_hundred_takes_thousands_of_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
