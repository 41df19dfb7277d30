/* What a test's comments say. To every other command they are only comments. */
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "fuzzer/regress/test.h"

static bool read_bug(struct lines *lines, const char *name, int *bug, struct error *error)
{
	*bug = bug_named(name ?: "");
	return *bug != NONE ||
	       bad_line(lines, error, "\"%.60s\" names no known bug; see perfidy oracles",
			name ?: "");
}

static bool read_declaration(struct test *test, struct lines *lines, char *rest,
			     struct error *error)
{
	const char *word = next_word(&rest) ?: "";
	int allowed;

	if (strcmp(word, "finding") == 0) {
		rest += strspn(rest, " \t");
		free(test->key);
		test->key = format("%s", rest);
		return *rest ||
		       bad_line(lines, error, "\"finding\" needs a key or a crash's title");
	}
	if (strcmp(word, "known") == 0 || strcmp(word, "erratic") == 0) {
		if (test->known != NONE)
			return bad_line(lines, error,
					"a test shows one known bug; name others with \"allows\"");
		test->is_erratic = strcmp(word, "erratic") == 0;
		if (!read_bug(lines, next_word(&rest), &test->known, error))
			return false;
	} else if (strcmp(word, "allows") == 0) {
		if (!read_bug(lines, next_word(&rest), &allowed, error))
			return false;
		test->allowed.has[allowed] = true;
	} else if (strcmp(word, "rate") == 0) {
		if (!fraction_parse(next_word(&rest) ?: "", UINT16_MAX, &test->rate.shown,
				    &test->rate.runs))
			return bad_line(lines, error,
					"a rate is SHOWN/RUNS, such as 8/150, within 1 to %d",
					UINT16_MAX);
	} else if (strcmp(word, "harmful") == 0) {
		test->is_harmful = true;
	} else {
		return bad_line(
			lines, error,
			"unknown declaration \"%.40s\": it is one of known, erratic, allows, "
			"finding, rate, harmful",
			word);
	}
	word = next_word(&rest);
	return !word || bad_line(lines, error, "unexpected \"%.40s\"", word);
}

bool test_read_comments(struct test *test, struct lines *lines, struct error *error)
{
	bool has_begun = false;

	for (char *line; (line = lines_next_with_comment(lines));) {
		if (*line != '#') {
			has_begun |= strchr(line, ':') != NULL;
			continue;
		}
		line += strspn(line, "# \t");
		if (starts_with(line, DECLARATION)) {
			if (!read_declaration(test, lines, line + strlen(DECLARATION), error))
				return false;
		} else if (!has_begun && *line) {
			text_add(&test->comment, "%s", test->comment.length ? " " : "");
			text_add_plain(&test->comment, line);
		}
	}
	return !lines_failed(lines, error);
}

static void print_comment(const char *words, struct text *out)
{
	enum {
		WIDTH = 98
	};

	while (*words) {
		size_t length = strlen(words);
		const char *space = length > WIDTH ? memrchr(words, ' ', WIDTH + 1) : NULL;

		length = space ? (size_t)(space - words) : length;
		text_add(out, "# %s%.*s\n",
			 starts_with(words + strspn(words, "# "), DECLARATION) ? "." : "",
			 (int)length, words);
		words += length + strspn(words + length, " ");
	}
}

static void print_comments(const struct test *test, struct text *out)
{
	print_comment(text_string(&test->comment), out);
	if (test->known != NONE)
		text_add(out, "# " DECLARATION " %s %s\n", test->is_erratic ? "erratic" : "known",
			 known_bugs[test->known]->name);
	for_each_bug(bug)
		if (test->allowed.has[bug])
			text_add(out, "# " DECLARATION " allows %s\n", known_bugs[bug]->name);
	if (test->key)
		text_add(out, "# " DECLARATION " finding %s\n", test->key);
	if (test->rate.runs)
		text_add(out, "# " DECLARATION " rate %u/%u\n", test->rate.shown, test->rate.runs);
	if (test->is_harmful)
		text_add(out, "# " DECLARATION " harmful\n");
}

void test_print(const struct test *test, struct text *out)
{
	AUTO(text) programs = { 0 };

	for_each(program, &test->programs)
		program_print(program, &programs);

	size_t heading = strcspn(text_string(&programs), "\n") + 1;
	text_add_bytes(out, programs.data, heading);
	print_comments(test, out);
	text_add(out, "%s", programs.data + heading);
}
