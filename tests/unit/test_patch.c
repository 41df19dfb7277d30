/* From a diff and some runs' coverage to what `perfidy patch` says of each line. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "fuzzer/patch/answer.h"
#include "fuzzer/patch/changes.h"
#include "tests/support/traces.h"

#define CORE "/src/kernel/events/core.c"

static const char diff[] = "diff --git kernel/events/core.c kernel/events/core.c\n"
			   "--- kernel/events/core.c\n+++ kernel/events/core.c\n@@ -1,12 +1,15 @@\n"
			   "+#define LIMIT 2\n"
			   " void f(void)\n {\n"
			   "-\told();\n"
			   "+\tcommon(\"/*\");\n" /* 4 */
			   " \t/*\n+\t * words();\n \t */\n"
			   " \tif (rare) {\n"
			   " \t\tfirst();\n" /* 9 */
			   "-\t\tgone();\n"
			   " \t}\n"
			   "+\tin_thread();\n" /* 11 */
			   " }\n"
			   "diff --git kernel/fork.c kernel/fork.c\n"
			   "--- kernel/fork.c\n+++ kernel/fork.c\n@@ -1 +1 @@\n"
			   "--- x;\n+++ y;\n";

static struct focus *new_focus(void)
{
	static const struct block_line rows[] = {
		{ 0x10, 4, "outer", "f", CORE },
		{ 0x20, 9, "outer", "f", CORE },
		{ 0x30, 11, "outer", "f", CORE },
		{ 0x40, 20, "other", "other", CORE },
	};
	struct block_lines lines = { 0 };

	for_each_in_array(row, rows)
		*vector_add(&lines) = *row;
	return focus_new(&lines);
}

static void run(struct focus *focus, const char *operations, uint32_t from, uint32_t to)
{
	AUTO(program) program = parse_operations(operations);
	AUTO(coverage) coverage = { 0 };

	*vector_add(&coverage.edges) = (struct edge){ from, to };
	focus_learn(focus, &program, &coverage, true, false);
}

static void assert_states(const struct changes *changes, const struct focus *focus,
			  const char *folder, const char *wanted)
{
	struct error error;
	json_auto_t *lines = changes_describe(changes, focus, folder, &error);
	AUTO(text) text = { 0 };

	for_each_item(line, lines) {
		AUTO_FREE char *path = format("%s/%s", folder, json_string_at(line, "program"));

		text_add(&text, "%s %s; ", json_string_at(line, "text"),
			 json_string_at(line, "state"));
		if (*json_string_at(line, "program"))
			assert_true(file_read(path, 1000, &text, &error));
	}
	assert_string_equal(text.data, wanted);
}

static void each_line_of_code_gets_its_state(void **state)
{
	struct error error;
	AUTO_FREE char *folder = folder_create_temporary(&error);
	AUTO(changes) changes = { 0 };
	struct focus *focus = new_focus();

	(void)state;
	text_add(&changes.diff, "%s", diff);
	changes_parse(&changes);
	changes_aim(&changes, focus);
	assert_true(focus_has_symbol(focus, "outer/mutex_lock", strlen("outer")));
	assert_false(focus_has_symbol(focus, "other", strlen("other")));

	/* A kernel that has told of no stray block may be blind anywhere. */
	assert_states(
		&changes, focus, folder,
		"#define LIMIT 2 no instructions; common(\"/*\"); not seen by KCOV; "
		"gone(); not seen by KCOV; in_thread(); not seen by KCOV; ++ y; not seen by KCOV; ");
	run(focus, "t0: nap\nt0: nap\n", 0, 0x10);
	run(focus, "t0: nap\n", 0, 0x10);
	run(focus, "t0: nap\n", STRAY, 0x30);
	assert_states(&changes, focus, folder,
		      "#define LIMIT 2 no instructions; common(\"/*\"); reached; "
		      "perfidy program 1\nt0: nap\n"
		      "gone(); not reached; in_thread(); reached; ++ y; not seen by KCOV; ");
	focus_delete(focus);
	folder_remove(folder);
}

static void the_rarest_block_gets_the_turn(void **state)
{
	struct focus *focus = new_focus();
	struct random random = random_new(1, 1);

	(void)state;
	assert_true(focus_on_line(focus, "core.c", 4));
	assert_false(focus_on_line(focus, "ore.c", 4));
	run(focus, "t0: spin 1\n", 0, 0x40);
	assert_true(focus_seeks(focus));
	for (int i = 0; i < 10; i++)
		run(focus, "t0: nap\n", 0, 0x10);
	assert_false(focus_seeks(focus));
	assert_int_equal(focus_choose_examples(focus, &random).count, 0);
	run(focus, "t0: move 1\n", 0, 0x20);

	AUTO(exemplars) examples = focus_choose_examples(focus, &random);
	assert_int_equal(examples.count, 1);
	assert_int_equal(examples.items[0].items[0].kind, OP_MOVE);
	focus_delete(focus);
}

static char *saved(const char *folder, const char *name)
{
	AUTO_FREE char *path = format("%s/%s", folder, name);
	struct text text = { 0 };
	struct error error;

	assert_true(file_read(path, 1 << 20, &text, &error));
	return text.data;
}

static void the_reply_keeps_secrets_and_the_page_takes_no_markup(void **state)
{
	struct error error;
	AUTO_FREE char *folder = folder_create_temporary(&error);
	json_auto_t *answer = json_loads(
		"{\"status\": 1, \"patches\": [\"<script>\\u001b[2J\", \"b\"], \"new\": ["
		"{\"title\": \"A\", \"finding\": \"open\", \"first_patch\": 1, \"last_patch\": 1,"
		" \"program_rate\": {\"shown\": 1, \"runs\": 400},"
		" \"baseline\": {\"runs\": 900, \"reason\": \"it is too rare\"}},"
		"{\"title\": \"B\", \"finding\": \"secret\", \"private\": true,"
		" \"first_patch\": 1, \"last_patch\": 2}]}",
		0, NULL);

	(void)state;
	for_each_part(name, "open,secret", ",") {
		AUTO_FREE char *finding = format("%s/%s", folder, name);
		struct text source = { 0 };

		text_add(&source, "int %s_code;\n", name);
		assert_true(save_text(finding, "repro.c", &source, &error));
	}
	assert_true(answer_save(answer, folder, &error));

	AUTO_FREE char *reply = saved(folder, "reply.txt"), *page = saved(folder, "patch.html");
	assert_non_null(strstr(reply, "int open_code;"));
	assert_non_null(strstr(reply, "by patch 1/2: <script>\\x1b[2J"));
	assert_non_null(strstr(reply, "in 1 of 400 runs, and in none of 900 on the base\n"
				      "    the base cannot tell: it is too rare\n"));
	assert_non_null(strstr(reply, "B (private)\n    by one of patches 1 to 2"));
	assert_null(strstr(reply, "secret") ?: strstr(reply, folder));
	assert_null(strstr(page, "<script>") ?: strstr(page, "secret_code"));
	folder_remove(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_line_of_code_gets_its_state),
		cmocka_unit_test(the_rarest_block_gets_the_turn),
		cmocka_unit_test(the_reply_keeps_secrets_and_the_page_takes_no_markup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
