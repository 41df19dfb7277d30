/* Which minimized programs are taken for forms of one bug. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "replay/finding/duplicates.h"
#include "tests/support/traces.h"

static bool is_variant(const char *earlier_text, const char *later_text)
{
	struct program earlier = parse_operations(earlier_text),
		       later = parse_operations(later_text);
	bool is_duplicate = has_same_ingredients(&earlier, &later);

	program_free(&earlier);
	program_free(&later);
	return is_duplicate;
}

static void another_channel_or_source_makes_no_other_bug(void **state)
{
	const char *in_samples = "t0: open e0 breakpoint sample_period=2\nt0: mmap e0 1\n"
				 "t0: period e0 3\nt0: write 2\nt0: drain e0\n";
	const char *in_counts = "t0: open e0 page-faults sample_period=3\nt0: refresh e0 1\n"
				"t0: period e0 3\nt0: touch 3\nt0: read e0\n";

	(void)state;
	assert_true(is_variant(in_samples, in_counts));
	assert_false(is_variant(in_counts, in_samples));
}

static void two_causes_behind_one_oracle_stay_apart(void **state)
{
	const char *stopped = "t0: fork t1\nt0: open e0 task-clock target=t1\nt0: stop t1\n"
			      "t0: disable e0\nt0: read e0\n";
	const char *member = "t0: open e0 task-clock\nt0: open e1 task-clock group=e0\n"
			     "t0: disable e0\nt0: read e1\n";

	(void)state;
	assert_false(is_variant(stopped, member));
	assert_false(is_variant(member, stopped));
}

static void a_program_with_hardly_a_cause_takes_in_only_its_like(void **state)
{
	const char *plain = "t0: open e0 task-clock\nt0: mmap e0 0\nt0: peek e0\n";

	(void)state;
	assert_true(is_variant(plain, "t0: open e0 task-clock\nt0: mmap e0 0\nt0: reset e0\n"
				      "t0: peek e0\n"));
	assert_false(is_variant(plain, "t0: open e0 task-clock\nt0: reset e0\nt0: read e0\n"));
	assert_false(is_variant(plain, "t0: open e0 breakpoint\nt0: mmap e0 0\nt0: peek e0\n"));
}

static void needing_more_to_break_another_promise_is_another_bug(void **state)
{
	const char *own_id = "check read.identity\nt0: open e0 breakpoint inherit\nt0: fork t1\n"
			     "t1: read e0\n";
	const char *after_reset = "t0: open e0 breakpoint inherit\nt0: fork t1\nt0: reset e0\n"
				  "t0: read e0\n";
	char *same_area = format("check read.group\n%s", after_reset);
	char *other_area = format("check count.reset\n%s", after_reset);

	(void)state;
	assert_true(is_variant(own_id, same_area));
	assert_false(is_variant(own_id, other_area));
	free(same_area);
	free(other_area);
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
		cmocka_unit_test(two_causes_behind_one_oracle_stay_apart),
		cmocka_unit_test(a_program_with_hardly_a_cause_takes_in_only_its_like),
		cmocka_unit_test(needing_more_to_break_another_promise_is_another_bug),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
