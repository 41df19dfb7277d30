/* How many runs a failure of a given rate gets. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "replay/reproduce/flaky.h"

#define RATE(shown, runs) ((struct rate){ shown, runs })

static void no_fewer_runs_would_keep_the_risk(void **state)
{
	static const double risks[] = { 0.1, RISK_OF_MISSING, 1e-6 };

	(void)state;
	for_each_in_array(risk, risks) {
		for (unsigned runs = 2; runs <= 100; runs++) {
			for (unsigned shown = 1; shown < runs; shown++) {
				unsigned count = runs_to_see(RATE(shown, runs), *risk);
				double miss = 1 - (double)shown / runs;

				assert_true(pow(miss, count) <= *risk * (1 + 1e-9));
				assert_true(pow(miss, count - 1) > *risk * (1 - 1e-9));
			}
		}
	}
}

static void rare_bugs_get_more_runs(void **state)
{
	(void)state;
	for (unsigned runs = 1; runs <= 400; runs++) {
		double missed = 1;

		for (unsigned run = runs_to_rule_out((struct rate){ 1, runs }); run--;)
			missed *= 1 - 0.5 / runs;
		assert_true(missed <= 0.001 && missed > 0.0004);
	}
}

static void a_steady_failure_needs_one_run_but_its_absence_more(void **state)
{
	(void)state;
	assert_int_equal(runs_to_see(RATE(3, 3), RISK_OF_MISSING), 1);
	assert_int_equal(runs_to_rule_out(RATE(3, 3)), 10); /* 1/2 ^ 10 */
	assert_int_equal(runs_to_be_sure(RATE(3, 3)), 8);   /* 2/5 ^ 8 */
	assert_int_equal(runs_to_be_sure(RATE(1, 1)), 18);  /* 2/3 ^ 18 */
}

static void a_failure_that_never_showed_counts_as_half_a_showing(void **state)
{
	(void)state;
	assert_true(rate_share(RATE(0, 4)) == 0.125);
	assert_true(runs_to_expect(RATE(0, 4), 3) == 24);
	assert_int_equal(runs_to_see(RATE(0, 1), 0.1), 4);
	assert_int_equal(runs_to_see(RATE(0, 65535), RISK_OF_MISSING), 20000);
}

static void an_unknown_rate_is_steady_unless_absence_rests_on_it(void **state)
{
	(void)state;
	assert_true(runs_to_expect(RATE(0, 0), 5) == 5);
	assert_int_equal(runs_to_see(RATE(0, 0), RISK_OF_MISSING), 1);
	assert_int_equal(runs_to_be_sure(RATE(0, 0)), 25); /* 3/4 ^ 25 */
	assert_int_equal(runs_to_rule_out(RATE(0, 0)), 300);
}

static void a_whole_number_of_runs_is_not_rounded_down(void **state)
{
	(void)state;
	for (unsigned runs = 1; runs <= 400; runs++)
		assert_int_equal((unsigned)runs_to_expect(RATE(3, 3 * runs), 1), runs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_fewer_runs_would_keep_the_risk),
		cmocka_unit_test(rare_bugs_get_more_runs),
		cmocka_unit_test(a_steady_failure_needs_one_run_but_its_absence_more),
		cmocka_unit_test(a_failure_that_never_showed_counts_as_half_a_showing),
		cmocka_unit_test(an_unknown_rate_is_steady_unless_absence_rests_on_it),
		cmocka_unit_test(a_whole_number_of_runs_is_not_rounded_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
