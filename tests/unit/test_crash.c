/* Crash titles, and the console that holds the reports. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "tests/support/consoles.h"
#include "vm/console.h"
#include "vm/corruption.h"

#define WARNING_LINE "[ 1.0] WARNING: CPU: 0 PID: 1 at a.c:1 perf_read+0x1/0x2\n"

static void assert_verdict(const char *expected, bool found, const struct crash *crash)
{
	const char *kind = crash->is_hang ? "hang" : crash->init_died ? "init" : "crash";
	char *verdict = found ? format("%s: %s", kind, crash->title) : format("none");

	assert_string_equal(verdict, expected);
	free(verdict);
}

static void check_whole(const char *expected, const char *console)
{
	struct crash crash = { 0 };

	assert_verdict(expected, crash_find(console, strlen(console), &crash), &crash);
}

static void samples_get_their_titles(void **state)
{
	(void)state;
	for_each_sample(check_whole);
}

static void check_corruption(const char *expected, const char *console)
{
	static const char *const corrupt[] = { "KASAN",
					       "NULL pointer",
					       "bad page fault",
					       "protection fault",
					       "stack overflow",
					       "stack corruption",
					       "array-index",
					       "in list_del_event",
					       "in put_ctx",
					       "in event_sched_out" /* an oops follows it */ };
	const char *title = strstr(expected, ": ");
	bool is_due = false;

	for_each_in_array(words, corrupt)
		is_due |= strstr(expected, *words) != NULL;
	if (is_due != (console_tells_of_corruption(console, strlen(console)) ||
		       (title && title_tells_of_corruption(title + strlen(": ")))))
		fail_msg("\"%s\" is %staken for corruption", expected, is_due ? "not " : "");
}

static void corruption_is_told_from_other_crashes(void **state)
{
	static const char second[] =
		WARNING_LINE "[ 1.1] BUG: KASAN: double-free in kfree+0x1/0x2\n";

	(void)state;
	for_each_sample(check_corruption);
	assert_true(console_tells_of_corruption(second, strlen(second)));
}

static void check_bytewise(const char *expected, const char *text)
{
	struct console console = { 0 };
	struct crash crash = { 0 };
	bool found = false;

	for (; *text; text++) {
		if (*text == '\n')
			console_add(&console, "\r\006", 2);
		console_add(&console, text, 1);
		if (!found || !text[1])
			found = console_find_crash(&console, &crash);
	}
	assert_verdict(expected, found, &crash);
	text_free(&console.text);
}

static void titles_survive_a_serial_line(void **state)
{
	(void)state;
	for_each_sample(check_bytewise);
}

static void check_damaged(const char *expected, const char *console)
{
	struct random random = random_new(1, strlen(expected));

	for (int round = 0; round < 40; round++) {
		size_t length = random_between(&random, 1, strlen(console));
		char *damaged = duplicate(console, length); /* no NUL, so an overrun shows */
		struct crash crash;

		for (int i = 0; i < 8; i++)
			damaged[random_below(&random, length)] = (char)random_next(&random);
		if (crash_find(damaged, length, &crash)) {
			assert_in_range(crash.headline, crash.offset, length - 1);
			assert_true(crash.title[0]);
			for (const char *at = crash.title; *at; at++)
				assert_in_range(*at, ' ', '~');
		}
		free(damaged);
	}
}

static void damaged_consoles_give_printable_titles(void **state)
{
	(void)state;
	for_each_sample(check_damaged);
}

/* The next line of a sample, without its timestamp and caller id. */
static bool add_line_from(struct klog_reader *reader, const char *caller, struct text *out)
{
	bool has_line = klog_next_line(reader);

	if (has_line)
		text_add(out, "[    1.000000][%6s] %s\n", caller, reader->line);
	return has_line;
}

static void check_mixed(const char *expected, const char *console)
{
	struct text other = read_sample("arm64-assertion"), mixed = { 0 };
	struct klog_reader ours = { .text = console, .length = strlen(console) };
	struct klog_reader theirs = { .text = other.data, .length = other.length };
	struct crash crash;

	if (crash_find(console, strlen(console), &crash)) {
		for (ours.position = crash.headline; add_line_from(&ours, "T7", &mixed);)
			add_line_from(&theirs, "C1", &mixed);
		if (!strstr(console, "NMI backtrace"))
			check_whole(expected, text_string(&mixed));
	}
	text_free(&mixed);
	text_free(&other);
}

static void caller_ids_keep_two_reports_apart(void **state)
{
	(void)state;
	for_each_sample(check_mixed);
}

static void assert_stack(const char *sample, const char *expected)
{
	struct text console = read_sample(sample), names = { 0 };
	struct stack stack;

	crash_stack(console.data, console.length, &stack);
	for (size_t i = 0; i < stack.functions.count; i++)
		text_add(&names, "%s%s", i ? " " : "", stack.functions.names[i]);
	assert_string_equal(text_string(&names), expected);
	text_free(&names);
	text_free(&console);
}

static void a_stack_lists_the_suspects(void **state)
{
	(void)state;
	assert_stack("harmless", "");
	assert_stack("warn-refcount", "put_ctx _free_event");
	assert_stack("arm64-kasan", "perf_group_detach perf_release");
	assert_stack(
		"planted-oops",
		"perf_poll do_sys_poll __x64_sys_poll do_syscall_64 entry_SYSCALL_64_after_hwframe");
}

static void a_report_starts_at_its_opening_line(void **state)
{
	static const char text[] = "noise\n------------[ cut here ]------------\n" WARNING_LINE;
	struct crash crash;

	(void)state;
	assert_true(crash_find(text, strlen(text), &crash));
	assert_int_equal(crash.offset, strlen("noise\n"));
	assert_string_equal(text + crash.headline, WARNING_LINE);
}

static void add(struct console *console, const char *text)
{
	console_add(console, text, strlen(text));
}

static void flood(struct console *console)
{
	char block[4096];

	memset(block, 'x', sizeof(block));
	block[sizeof(block) - 1] = '\n';
	for (size_t sent = 0; sent < 3 * CONSOLE_LIMIT; sent += sizeof(block))
		console_add(console, block, sizeof(block));
	assert_true(console->text.length <= CONSOLE_LIMIT);
}

static void a_flood_loses_no_report(void **state)
{
	struct console console = { 0 };
	struct crash crash;

	(void)state;
	flood(&console);
	add(&console, WARNING_LINE);
	flood(&console);
	assert_true(console_find_crash(&console, &crash));
	assert_true(starts_with(console.text.data + crash.offset, WARNING_LINE));
	text_free(&console.text);
}

static void dismissed_reports_stay_dismissed(void **state)
{
	struct console console = { 0 };
	struct crash crash;

	(void)state;
	add(&console, WARNING_LINE);
	console_dismiss_all(&console);
	assert_false(console_find_crash(&console, &crash));

	add(&console, "BUG: first\nBUG: second\n");
	assert_true(console_find_crash(&console, &crash));
	assert_string_equal(crash.title, "BUG: first");
	console_dismiss(&console, &crash);
	assert_true(console_find_crash(&console, &crash));
	assert_string_equal(crash.title, "BUG: second");
	text_free(&console.text);
}

static void a_checker_that_the_probes_silence_is_noticed(void **state)
{
	struct console console = { 0 };
	struct crash crash;

	(void)state;
	add(&console,
	    "BUG: while booting\n[    1.000000] Run /init as init process\n" WARNING_LINE);
	assert_false(console_find_lasting_report(&console, &crash));
	add(&console, "WARNING: possible circular locking dependency detected\n");
	assert_true(console_find_lasting_report(&console, &crash));
	assert_true(starts_with(crash.title, "possible deadlock"));
	text_free(&console.text);
}

static void the_console_is_plain_text(void **state)
{
	struct console console = { 0 };

	(void)state;
	console_add(&console, "a\033[2J\0\377\tb\r\n", 11);
	assert_string_equal(console.text.data, "a.[2J..\tb\n");
	text_free(&console.text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_get_their_titles),
		cmocka_unit_test(corruption_is_told_from_other_crashes),
		cmocka_unit_test(titles_survive_a_serial_line),
		cmocka_unit_test(damaged_consoles_give_printable_titles),
		cmocka_unit_test(caller_ids_keep_two_reports_apart),
		cmocka_unit_test(a_stack_lists_the_suspects),
		cmocka_unit_test(a_report_starts_at_its_opening_line),
		cmocka_unit_test(a_flood_loses_no_report),
		cmocka_unit_test(dismissed_reports_stay_dismissed),
		cmocka_unit_test(a_checker_that_the_probes_silence_is_noticed),
		cmocka_unit_test(the_console_is_plain_text),
	};

	return cmocka_run_group_tests_name("crash", tests, NULL, NULL);
}
