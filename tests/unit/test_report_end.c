/* When a console may be left, because no more of a report will come. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "vm/report_end.h"

#define WARNING "WARNING: CPU: 0 PID: 1 at a.c:1 made_up+0x1/0x2\n <TASK>\n </TASK>\n"
#define END "---[ end trace 0000000000000000 ]---\n"
#define RULE "==================================================================\n"
#define KASAN RULE "BUG: KASAN: slab-use-after-free in made_up+0x1/0x2\n <TASK>\n </TASK>\n"
#define LOCKDEP "WARNING: possible circular locking dependency detected\n\nstack backtrace:\n"

static void each_kind_has_its_closing_line(void **state)
{
	(void)state;
	assert_false(reports_have_ended(WARNING));
	assert_true(reports_have_ended(WARNING END));
	assert_true(reports_have_ended(WARNING END "clocksource: Switched to clocksource tsc\n"));
	assert_false(reports_have_ended(KASAN));
	assert_true(reports_have_ended(KASAN RULE));
	assert_false(reports_have_ended(LOCKDEP " <IRQ>\n </IRQ>\n"));
	assert_true(reports_have_ended(LOCKDEP " <TASK>\n </TASK>\n"));
}

static void a_closing_line_ends_only_what_came_before(void **state)
{
	(void)state;
	assert_false(reports_have_ended(END));
	assert_false(reports_have_ended(END WARNING));
	assert_false(reports_have_ended(WARNING "---[ end tr"));
	assert_false(reports_have_ended(WARNING END WARNING));
	assert_false(reports_have_ended(WARNING KASAN));
	assert_true(reports_have_ended(WARNING END KASAN RULE));
	assert_false(reports_have_ended("watchdog: BUG: soft lockup - CPU#0 stuck for 9s!\n" END));
}

#define CONSOLE_LOCKDEP                                                                            \
	"WARNING: possible circular locking dependency detected\n"                                 \
	"exe/1 is trying to acquire lock:\n(console_owner){-...}\n"                                \
	"stack backtrace:\n <TASK>\n"

static void lockdep_does_not_end_the_report_that_set_it_off(void **state)
{
	(void)state;
	assert_true(reports_have_ended(CONSOLE_LOCKDEP " made_up+0x1/0x2\n </TASK>\n"));
	assert_false(reports_have_ended(CONSOLE_LOCKDEP " report_bug+0x1/0x2\n </TASK>\n"));
	assert_true(
		reports_have_ended(CONSOLE_LOCKDEP " report_bug+0x1/0x2\n </TASK>\n" WARNING END));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_has_its_closing_line),
		cmocka_unit_test(a_closing_line_ends_only_what_came_before),
		cmocka_unit_test(lockdep_does_not_end_the_report_that_set_it_off),
	};

	return cmocka_run_group_tests_name("report_end", tests, NULL, NULL);
}
