/*
 * The program of each planted fault, and of each report from the mailing list, fails its own check
 * with that fault on and passes with it off. Arguments, both optional: the architecture, and
 * "debug" for only the crashes, on that variant. test_regress_stock.sh covers the stock kernels.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/process.h"
#include "fuzzer/regress/verdict.h"
#include "tests/support/booted.h"
#include "tests/support/traces.h"

enum {
	TRIES = 400, /* for a bug that needs a race, or a CPU that nothing else takes */
};

static struct error error;

static void select_fault(const char *fault)
{
	struct guest *guest = session_guest(booted.session, &error);

	if (!guest || !guest_set_fault(guest, fault, &error))
		fail_msg("%s", error.message);
}

/* One a line. */
static struct text planted_faults(void)
{
	char *script = format("%s/kernel/faults.sh", source_tree());
	struct command list = { .arguments = (const char *[]){ script, booted.target->arch,
							       booted.kernel, NULL } };

	assert_true(command_run(&list, &error));
	assert_int_equal(list.status, 0);
	text_free(&list.errors);
	free(script);
	return list.output;
}

static void assert_passes(const struct test *test)
{
	struct trial trial = { .test = test, .session = booted.session };
	const struct expected nothing = { 0 };

	select_fault("none");
	trial_run(&trial, &nothing);

	struct test_result result = trial_result(&trial, NULL, &nothing);
	if (result.grade != GRADE_PASS)
		fail_msg("%s: %s", test->name, text_string(&result.summary));
	test_result_free(&result);
	trial_free(&trial);
}

static void assert_fails(const struct test *test, const char *fault)
{
	struct trial trial = { .test = test, .session = booted.session };

	/* Each time, since a new guest has no fault on. */
	for (unsigned runs = 1; runs <= TRIES && !trial_shown(&trial, NULL); runs++) {
		select_fault(fault);
		trial_attempt_for(&trial, NULL, runs);
	}
	for_each(shown, &trial.failures)
		if (!trial_shown(&trial, NULL) || trial.runs > 1)
			print_message("# %s, in %u of %u runs: %s\n", test->name, shown->runs,
				      trial.runs, shown->failure.symptom.key);
	if (!trial_shown(&trial, NULL))
		fail_msg("%s does not show", test->name);
	trial_free(&trial);
}

static bool is_about(const struct builtin *builtin, const char *fault)
{
	if (strcmp(builtin->folder, "mailing-list") == 0)
		return strcmp(builtin->name + strlen("YYYY-"), fault) == 0;
	return strcmp(builtin->folder, "faults") == 0 && strcmp(builtin->name, fault) == 0;
}

static void each_fault_shows_only_when_it_is_on(void **state)
{
	struct text faults = planted_faults();
	size_t tried = 0;

	(void)state;
	for (char *rest = faults.data, *fault; *(fault = strsep(&rest, "\n"));) {
		struct tests tests = { 0 };

		if (strcmp(booted.kernel, "debug") == 0 && !starts_with(fault, "crash-"))
			continue;
		if (bug_named(fault) != NONE) /* the tests of the gate put those back */
			continue;
		for_each(builtin, builtin_programs())
			assert_true(!is_about(builtin, fault) ||
				    tests_add_builtin(&tests, builtin, &error));
		assert_int_not_equal(tests.count, 0);
		for_each(test, &tests) {
			assert_passes(test);
			assert_fails(test, fault);
		}
		tried += tests.count;
		tests_free(&tests);
	}
	assert_int_not_equal(tried, 0);
	text_free(&faults);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_fault_shows_only_when_it_is_on) };

	booted.arch = argv[1];
	booted.kernel = argc > 2 ? argv[2] : "fault";
	return cmocka_run_group_tests(tests, booted_start, booted_stop);
}
