/* Other tools' traces as programs: each rule on a few lines, then real traces and damaged ones. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/random.h"
#include "program/parse.h"
#include "replay/import/import.h"
#include "tests/unit/test_import_rules.h"

static struct error error;

struct imported {
	struct text program;
	char *account;
	size_t calls;
};

static void assert_parses_again(const struct text *printed)
{
	struct lines lines;
	struct log log = { 0 };

	if (!lines_open(&lines, "printed", printed, &error) || !parse_log(&lines, &log, &error))
		fail_msg("%s in:\n%s", error.message, printed->data);
	lines_close(&lines);
	log_free(&log);
}

/* The program is empty after an error. */
static struct imported import_text(const struct text *trace)
{
	AUTO(recorded) recorded = { 0 };
	AUTO(import) import = { .recorded = &recorded };
	struct imported result = { 0 };
	struct lines lines;
	size_t size;
	FILE *out = open_memstream(&result.account, &size);

	if (lines_open(&lines, "f", trace, &error) &&
	    import_read(&import, &lines, import_format_of(&lines), &error)) {
		log_print(&import.log, &result.program);
		assert_parses_again(&result.program);
	}
	if (import.account.format)
		import_account_print(&import.account, out);
	fclose(out);
	for_each_in_array(count, import.account.calls)
		result.calls += *count;
	lines_close(&lines);
	return result;
}

static void imported_free(struct imported *imported)
{
	text_free(&imported->program);
	free(imported->account);
}

/* The program must end as `ending` does, and the account must hold `remark`. */
static void assert_imports(const char *trace, const char *ending, const char *remark)
{
	struct text text = { 0 };

	text_add(&text, "%s", trace);

	struct imported imported = import_text(&text);
	if (!ends_with(text_string(&imported.program), ending) || !strstr(imported.account, remark))
		fail_msg("expected:\n%s%s\ngot:\n%s%s", ending, remark,
			 text_string(&imported.program), imported.account);
	imported_free(&imported);
	text_free(&text);
}

static void each_rule_holds(void **state)
{
	(void)state;
	for_each_in_array(rule, rules)
		assert_imports(rule->trace, rule->ending, rule->remark);
}

static void other_files_are_not_foreign(void **state)
{
	static const char *const texts[] = {
		"# C 4\n" HEADING "t0: nap\nC 4\n",
		"int main(void)\n{\n\tclose(3);\n\tr0 = dup(0x3);\n}\n",
		"[    1.0] WARNING: CPU: 0 PID: 1 at kernel/events/core.c:1 f+0x1/0x2\n",
	};

	(void)state;
	for_each_in_array(text, texts) {
		assert_imports(*text, "", "");
		assert_true(starts_with(error.message, "f:1: this is no perf_fuzzer log"));
	}
	assert_imports("", "", "");
	assert_string_equal(error.message, "f:1: the file is empty");
	assert_imports("brk(NULL) = 0x1000\n", "", "brk 1 (line 1)");
	assert_string_equal(error.message, "f: no event could be carried over");
}

static void names_run_out_and_are_used_again(void **state)
{
	struct text trace = { 0 };

	(void)state;
	for (int fd = 3; fd < 3 + MAX_EVENTS; fd++)
		text_add(&trace, FUZZER_OPEN("%d 0 -1 -1 0"), fd);
	text_add(&trace, "C 8\n" FUZZER_OPEN("8 0 -1 -1 0"));
	assert_imports(trace.data, "open e798 dummy\nt0: close e5\nt0: open e5 dummy\n",
		       "more than 799 events\n      perf_event_open 1 (line 800)");

	text_truncate(&trace, 0);
	text_add(&trace, "1 " STRACE_OPEN(3));
	for (int pid = 2; pid <= MAX_ACTORS + 1; pid++)
		text_add(&trace, "1 fork() = %d\n", pid);
	text_add(&trace, "17 close(3) = 0\n17 fork() = 18\n18 close(3) = 0\n"
			 "1 clone(flags=CLONE_FILES|CLONE_THREAD) = 19\n19 close(3) = 0\n"
			 "4 exit_group(0) = ?\n1 fork() = 20\n");
	assert_imports(trace.data, "t0: fork t15\nt0: close e0\nt3: exit\nt0: fork t3\n",
		       "more than 16 tasks are alive\n      clone 1 (line 21), close 2 (line 18)");
	text_free(&trace);
}

static void for_each_real_trace(void (*check)(const char *path, const struct text *trace))
{
	glob_t found;

	assert_int_equal(glob("tests/data/foreign/*.{log,strace,syz,vv}", GLOB_BRACE, NULL, &found),
			 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct text trace = { 0 };

		assert_true(file_read(found.gl_pathv[i], SIZE_MAX, &trace, &error));
		check(found.gl_pathv[i], &trace);
		text_free(&trace);
	}
	globfree(&found);
}

/* With each line between the two strings. */
static void assert_variant_gives(const struct text *trace, const char *before, const char *after,
				 const struct text *expected)
{
	struct text variant = { 0 };

	text_add(&variant, "\xef\xbb\xbf");
	for (const char *at = trace->data; *at; at = strchr(at, '\n') + 1)
		text_add(&variant, "%s%.*s%s", before, (int)strcspn(at, "\n"), at, after);

	struct imported imported = import_text(&variant);
	assert_string_equal(text_string(&imported.program), expected->data);
	assert_null(strstr(imported.account, "damaged"));
	imported_free(&imported);
	text_free(&variant);
}

static void check_variants(const char *path, const struct text *trace)
{
	static const char *const stamps[] = {
		"2026-12-25T17:40:26.1234567Z ",
		"Dec 29 16:56:19 ",
		"[2026-12-25T17:40:26.123Z] ",
		"16:56:19.123456  ",
		"guest-1  | ",
		"Dec  5 17:40:26 lab test.sh[88]: ",
		"[   12.345678] ",
	};
	char *stored = format("%s.txt", path);
	struct text expected = { 0 };

	assert_true(file_read(stored, SIZE_MAX, &expected, &error));
	assert_variant_gives(trace, "", "\n", &expected);
	assert_variant_gives(trace, "\t", " \r\n\r\n", &expected);
	assert_variant_gives(trace, "> > ", "\r", &expected);
	assert_variant_gives(trace, "\033[1;32m", "\033[0m\n", &expected);
	if (ends_with(path, ".strace") || ends_with(path, ".vv"))
		for_each_in_array(stamp, stamps)
			assert_variant_gives(trace, *stamp, "\n", &expected);
	text_free(&expected);
	free(stored);
}

static void real_traces_give_their_programs_however_saved(void **state)
{
	(void)state;
	for_each_real_trace(check_variants);
}

static void check_damage(const char *path, const struct text *trace)
{
	struct random random = random_new(1, 0);

	(void)path;
	for (int round = 0; round < 40; round++) {
		struct text damaged = { 0 };

		text_add_bytes(&damaged, trace->data,
			       random_between(&random, trace->length / 2, trace->length));
		for (int i = 0; i < round; i++)
			damaged.data[random_between(&random, 0, damaged.length - 1)] =
				trace->data[random_between(&random, 0, trace->length - 1)];

		struct imported imported = import_text(&damaged);
		assert_true(imported.calls > 0);
		imported_free(&imported);
		text_free(&damaged);
	}
}

static void damaged_traces_give_programs_that_parse(void **state)
{
	(void)state;
	for_each_real_trace(check_damage);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_rule_holds),
		cmocka_unit_test(other_files_are_not_foreign),
		cmocka_unit_test(names_run_out_and_are_used_again),
		cmocka_unit_test(real_traces_give_their_programs_however_saved),
		cmocka_unit_test(damaged_traces_give_programs_that_parse),
	};

	return cmocka_run_group_tests_name("import", tests, NULL, NULL);
}
