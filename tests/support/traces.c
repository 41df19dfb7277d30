#include "tests/support/traces.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "replay/operand.h"

struct program parse_operations(const char *lines)
{
	struct program program;
	struct text text = { 0 };
	struct error error;

	text_add(&text, "perfidy program 1\n%s", lines);
	if (!program_parse(&program, "test", &text, &error))
		fail_msg("%s", error.message);
	text_free(&text);
	return program;
}

const char *source_tree(void)
{
	return getenv("PERFIDY_SOURCE") ?: ".";
}

struct recording load_trace(const char *name, const char *kind)
{
	char *path = format("%s/tests/data/traces/%s.%s", source_tree(), name, kind);
	struct operand operand;
	struct error error;

	if (!operand_load(&operand, path, &error))
		fail_msg("%s", error.message);
	assert_true(operand.has_trace);
	free(path);

	struct recording recording = operand.recording;
	operand.recording = (struct recording){ 0 };
	operand_free(&operand);
	return recording;
}

glob_t trace_names(const char *kind)
{
	char *pattern = format("%s/tests/data/traces/*.%s", source_tree(), kind);
	glob_t found;

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *path = found.gl_pathv[i], *name = strrchr(path, '/') + 1;

		*strrchr(name, '.') = '\0';
		memmove(path, name, strlen(name) + 1);
	}
	free(pattern);
	return found;
}
