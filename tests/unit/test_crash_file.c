/* A saved console gives the same report however it was saved, or an error that says why not. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/process.h"
#include "tests/support/consoles.h"
#include "vm/console.h"
#include "vm/crash_file.h"

#define WARNING_IN(function) "[ 1.0] WARNING: CPU: 0 PID: 1 at a.c:1 " function "+0x1/0x2\n"
#define BOOT_BEGINS "[ 0.0] Linux version 6.12.0 (a@b) (gcc) #1 SMP\n"
#define BOOT_ENDS "[ 1.0] Run /sbin/init as init process\n"

static struct error error;
static struct crash crash;
static struct text report;
static int file;
static char *path;

/* Each is a line's format: first its caller id, then its text. */
static const char *const styles[] = {
	"%.0s%s\r\n",
	"\n%.0s    %s\n\n",
	"%.0s\t%s \t\n",
	"> > [   12.345678] %.0s%s\n",
	"  | %.0s%s\n",
	"<4>[   12.345678] %.0s%s\n",
	"kern  :warn  : [Fri Dec 25 17:40:26 2026] %.0s%s\n",
	"\033[32m[  +0.000123] \033[0m%.0s\033[1m%s\033[0m\n",
	"[Dec25 17:40] %.0s%s\n",
	"[   12.345678 <    0.000123>] %.0s%s\n",
	"2026-12-25T17:40:26,123456+00:00 %.0s%s\n",
	"Dec 25 17:40:26 lab kernel: %.0s%s\n",
	"Dec  5 17:40:26 lab kern.warn kernel: [   12.345678] #011%.0s%s\n",
	"2026-12-25T17:40:26.123456+00:00 lab kernel: %.0s%s\n",
	"[   12.345678] lab kernel: %.0s%s\n",
	"Dec 25 17:40:26 192.0.2.7 [   12.345678] %.0s%s\n",
	"4,1234,12345678,-;%.0s%s\n",
	"6.12.0-rc1,4,1234,12345678,-;\\x09%.0s%s\n",
	"Dec 29 16:56:19 [    1.858149] %.0s%s\n",
	"16:56:19.123456  [    4.2] %.0s%s\n",
	"2026-12-25T17:40:26.1234567Z %.0s%s\n",
	"[2026-12-25T17:40:26.123Z] [qemu-1] %.0s%s\n",
	"guest-1  | %.0s%s\n",
	"1766684426 %.0s%s\n",
	"(12m3s) job 7/boot INFO\t[   12.345678] %.0s%s\n",
	"console.log:1234:[   12.345678] %.0s%s\n",
};
static const char *const styles_with_callers[] = {
	"[   12.345678][%6s] %s\n",
	"Dec 25 17:40:26 lab kernel: [   12.345678] [%6s] %s\n",
	"4,1234,12345678,-,caller=%s;%s\n",
};

static bool read_bytes(const char *bytes, size_t size)
{
	assert_int_equal(ftruncate(file, 0), 0);
	assert_int_equal(pwrite(file, bytes, size, 0), size);
	return crash_read_file(path, &crash, &report, &error);
}

static void assert_title(const char *content, const char *title)
{
	const char *found = read_bytes(content, strlen(content)) ? crash.title : error.message;

	if (strcmp(found, title) != 0)
		fail_msg("\"%s\" in place of \"%s\" from:\n%s", found, title, content);
}

static void assert_refused(const char *content, const char *cause)
{
	assert_false(read_bytes(content, strlen(content)));
	assert_int_equal(error.status, STATUS_BAD_INPUT);
	assert_true(starts_with(error.message, path));
	if (!strstr(error.message, cause))
		assert_string_equal(error.message, cause);
}

static const char *title_in(const char *expected)
{
	const char *colon = strchr(expected, ':');

	return colon ? colon + strlen(": ") : NULL;
}

/* As a mailer does: at spaces, and with nothing before the rest. */
static struct text wrapped(const char *text, size_t width)
{
	struct text out = { 0 };

	for_each_part(line, text, "\n") {
		for (char *space; strlen(line) > width &&
				  (space = memrchr(line, ' ', width + 1) ?: strchr(line, ' '));
		     line = space + 1)
			text_add(&out, "%.*s\n", (int)(space - line), line);
		text_add(&out, "%s\n", line);
	}
	return out;
}

static char *suspects(void)
{
	struct text names = { 0 };
	struct stack stack;

	crash_stack(report.data, report.length, &stack);
	text_add(&names, ":");
	for (size_t i = 0; i < stack.functions.count; i++)
		text_add(&names, " %s", stack.functions.names[i]);
	return names.data;
}

static void check_styles(const char *title, const char *console, const char *const *formats,
			 size_t count)
{
	char *first_stack = NULL;

	for (size_t i = 0; i < count; i++) {
		struct klog_reader reader = { .text = console, .length = strlen(console) };
		struct text saved = { 0 };

		text_add(&saved, "\xef\xbb\xbf");
		while (klog_next_line(&reader))
			text_add(&saved, formats[i], *reader.caller ? reader.caller : "T1",
				 reader.line);
		if (title) {
			assert_title(saved.data, title);
			first_stack = first_stack ?: suspects();

			AUTO_FREE char *stack = suspects();
			AUTO(text) mail = wrapped(saved.data, 72);
			assert_string_equal(stack, first_stack);
			if (!strchr(formats[i], '\033'))
				assert_title(text_string(&mail), title);
		} else {
			assert_refused(saved.data, "no kernel crash report");
		}
		text_free(&saved);
	}
	free(first_stack);
}

static void check_saved(const char *expected, const char *console)
{
	const char *title = title_in(expected);
	struct crash again;

	/* Only caller ids tell its two CPUs apart. */
	if (!strstr(console, "NMI backtrace"))
		check_styles(title, console, styles, ARRAY_SIZE(styles));
	check_styles(title, console, styles_with_callers, ARRAY_SIZE(styles_with_callers));
	if (title) {
		assert_title(console, title);
		assert_true(crash_find(report.data, report.length, &again));
		assert_string_equal(again.title, title);
	}
}

static void every_style_gives_the_same_report(void **state)
{
	(void)state;
	for_each_sample(check_saved);
}

static void check_as_it_is(const char *expected, const char *console)
{
	assert_title(console, title_in(expected));
}

static void reporters_files_get_their_titles(void **state)
{
	(void)state;
	for_each_sample_in("tests/data/saved/*.txt", check_as_it_is);
	assert_title("BUG: soft lockup \u2013 CPU#0 stuck\nRIP: 0010:perf_read+0x1/0x2\n",
		     "soft lockup in perf_read");
	assert_title(
		"Subject: [PATCH 1/2] BUG: soft lockup - again\n\nI saw no BUG: or Kernel panic - not syncing: here.\n\n"
		"12:00 INFO " WARNING_IN("f"),
		"WARNING in f");
}

static void check_cut(const char *expected, const char *console)
{
	for (size_t size = 1; size < strlen(console); size += 1 + size / 40) {
		if (console[size - 1] == '\n')
			continue;
		if (read_bytes(console, size))
			assert_string_equal(crash.title, title_in(expected));
		else
			assert_true(starts_with(error.message, path));
	}
}

static void a_cut_line_gives_no_other_title(void **state)
{
	(void)state;
	for_each_sample(check_cut);
	assert_title("WARNING: CPU: 0 PID: 1 at a.c:1 f+0x1/0x2", "WARNING in f");
	assert_refused("BUG: KASAN: slab-use-af", ":1: no kernel crash report before this line");
	assert_refused("\nkernel BUG at a.c:1!\nRIP: 0010:perf_re",
		       ":3: the file ends before the report at line 2");
}

static void reports_from_the_boot_are_skipped(void **state)
{
	(void)state;
	assert_title(BOOT_BEGINS WARNING_IN("early") BOOT_ENDS WARNING_IN("late"),
		     "WARNING in late");
	assert_title(WARNING_IN("fatal") BOOT_BEGINS BOOT_ENDS, "WARNING in fatal");
	assert_title(BOOT_BEGINS WARNING_IN("unsure"), "WARNING in unsure");
	assert_refused(BOOT_BEGINS WARNING_IN("early") BOOT_ENDS,
		       ":2: this report came while the kernel was booting");
}

static void add(struct console *console, const char *text)
{
	console_add(console, text, strlen(text));
}

static void what_a_guest_dismissed_is_skipped(void **state)
{
	struct console console = { 0 };
	struct crash live;

	(void)state;
	add(&console, BOOT_ENDS WARNING_IN("probing"));
	console_dismiss_all(&console);
	add(&console, "watchdog: BUG: soft lockup - CPU#0 stuck for 9s!\n paused+0x1/0x2\n");
	assert_true(console_find_crash(&console, &live));
	console_dismiss(&console, &live);
	add(&console, WARNING_IN("guilty"));
	assert_true(console_find_crash(&console, &live));
	assert_string_equal(live.title, "WARNING in guilty");
	assert_title(console.text.data, live.title);
	text_free(&console.text);
}

static void a_report_is_cut_out_of_an_email(void **state)
{
	(void)state;
	assert_title("Subject: [PATCH 1/2] perf: Mend it\n\nThe kernel: it said\n\n"
		     "  ------------[ cut here ]------------\n  WARNING: CPU: 1 PID: 2 at a.c:3\n"
		     "  RIP: 0010:f+0x1/0x2\n   g+0x3/0x4\n\nSigned-off-by: A <a@example.org>\n",
		     "WARNING in f");
	assert_string_equal(report.data,
			    "------------[ cut here ]------------\n"
			    "WARNING: CPU: 1 PID: 2 at a.c:3\nRIP: 0010:f+0x1/0x2\ng+0x3/0x4\n");
	assert_true(starts_with(report.data + crash.headline, "WARNING"));
	assert_title("Kernel panic - not syncing: kernel: panic_on_warn set ...\n",
		     "kernel panic: kernel");
}

static void a_gzipped_file_is_read(void **state)
{
	struct command gzip = { .arguments = (const char *[]){
					"gzip", "-c", "tests/data/console/planted-oops.txt",
					NULL } };

	(void)state;
	assert_true(command_run(&gzip, &error));
	assert_true(read_bytes(gzip.output.data, gzip.output.length));
	assert_string_equal(crash.title, "NULL pointer dereference in perf_poll");
	command_free(&gzip);
}

static void a_file_without_a_report_is_refused(void **state)
{
	(void)state;
	assert_refused("", "is empty");
	assert_false(crash_read_file("absent", &crash, &report, &error));
	assert_non_null(strstr(error.message, "absent: No such file"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_style_gives_the_same_report),
		cmocka_unit_test(reporters_files_get_their_titles),
		cmocka_unit_test(a_cut_line_gives_no_other_title),
		cmocka_unit_test(reports_from_the_boot_are_skipped),
		cmocka_unit_test(what_a_guest_dismissed_is_skipped),
		cmocka_unit_test(a_report_is_cut_out_of_an_email),
		cmocka_unit_test(a_gzipped_file_is_read),
		cmocka_unit_test(a_file_without_a_report_is_refused),
	};

	file = memfd_create("console", MFD_CLOEXEC);
	path = format("/proc/self/fd/%d", file);
	return cmocka_run_group_tests_name("crash file", tests, NULL, NULL);
}
