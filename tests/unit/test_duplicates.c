/* Which minimized programs are taken for forms of one bug. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "replay/finding/duplicates.h"
#include "tests/support/traces.h"

static bool is_variant(const char *earlier_text, const char *later_text)
{
	struct program earlier = parse_operations(earlier_text),
		       later = parse_operations(later_text);
	/* The oracle stands for the kind, and a comment says that minimizing was cut short. */
	struct form first = { &earlier, earlier.check, !strchr(earlier_text, '#') },
		    second = { &later, later.check, !strchr(later_text, '#') };
	bool is_duplicate = likeness(&first, &second) >= LEAST_LIKENESS;

	assert_float_equal(likeness(&first, &second), likeness(&second, &first), 1e-6);
	program_free(&earlier);
	program_free(&later);
	return is_duplicate;
}

#define IN_SAMPLES                                                                                 \
	"check period.spacing\nt0: open e0 breakpoint sample_period=2\nt0: mmap e0 1\n"            \
	"t0: period e0 3\nt0: write 2\nt0: drain e0\n"

static void another_channel_or_source_makes_no_other_bug(void **state)
{
	(void)state;
	assert_true(is_variant(IN_SAMPLES,
			       "check overflow.signal\nt0: open e0 breakpoint sample_period=2\n"
			       "t0: async e0\nt0: period e0 3\nt0: write 3\nt0: signals\n"));
	assert_true(is_variant(IN_SAMPLES,
			       "check period.update\nt0: open e0 page-faults sample_period=3\n"
			       "t0: period e0 3\nt0: touch 3\nt0: read e0\n"));
}

static void two_causes_stay_apart(void **state)
{
	(void)state;
	assert_false(is_variant("check time.stands\nt0: fork t1\nt0: open e0 task-clock target=t1\n"
				"t0: stop t1\nt0: continue t1\nt0: read e0\n",
				"check time.running\nt0: open e0 task-clock\n"
				"t0: open e1 task-clock group=e0\nt0: disable e0\nt0: read e1\n"));
	assert_false(is_variant(IN_SAMPLES, "check count.reset\nt0: open e0 breakpoint inherit\n"
					    "t0: fork t1\nt0: reset e0\nt0: read e0\n"));
}

static void what_was_cut_short_is_judged_by_what_it_holds(void **state)
{
	const char *rest =
		"# cut short\nt0: open e0 breakpoint sample_period=2 inherit pinned cpu=1 comm sigtrap\n"
		"t0: fork t1\nt0: reset e0\nt0: period e0 3\nt1: exec\nt0: read e0\n";
	AUTO_FREE char *same = format("check period.spacing\n%s", rest),
		       *other = format("check count.reset\n%s", rest);

	(void)state;
	assert_true(is_variant(IN_SAMPLES, same));
	assert_false(is_variant(IN_SAMPLES, other));
	assert_false(is_variant(same, "check count.reset\n"
				      "t0: open e0 breakpoint inherit pinned cpu=1 comm sigtrap\n"
				      "t0: fork t1\nt0: reset e0\nt0: read e0\n"));
	assert_true(is_variant(IN_SAMPLES,
			       "check period.update\n# cut short\n"
			       "t0: open e0 breakpoint sample_period=2\nt0: period e0 3\n"));
}

static void crashes_are_one_only_by_the_same_calls(void **state)
{
	const char *paused =
		"check kernel.crash\nt0: open e0 dummy\nt0: mmap e0 1\nt0: pause e0 1\n";
	AUTO_FREE char *twice = format("%st0: pause e0 1\n", paused),
		       *more = format("%st0: reset e0\n", paused);

	(void)state;
	assert_true(is_variant(paused, twice));
	assert_false(is_variant(paused, more));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(another_channel_or_source_makes_no_other_bug),
		cmocka_unit_test(crashes_are_one_only_by_the_same_calls),
		cmocka_unit_test(two_causes_stay_apart),
		cmocka_unit_test(what_was_cut_short_is_judged_by_what_it_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
