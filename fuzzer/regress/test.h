/* A regression test: programs, and what their comments declare. docs/regress.md has the format. */
#pragma once

#include "replay/builtin.h"
#include "replay/reproduce/attempt.h"
#include "replay/reproduce/failure.h"

#define DECLARATION "regress:" /* begins a comment that declares something */

struct test {
	char *name;
	VECTOR(struct program) programs; /* run in turn; the last is the one that it is about */
	int oracle;			 /* its `check`, or NONE */
	struct text comment;		 /* the other comments above its first operation */

	int known;		/* the known bug that it shows, or NONE */
	bool is_erratic;	/* no number of runs is sure to show that bug */
	struct bug_set allowed; /* known bugs that it may meet on its way */
	bool is_harmful;	/* a stock kernel needs a reboot after it */
	char *key;		/* of the finding that it was made from, or NULL */
	struct rate rate;	/* how often it showed its bug; no runs if nobody has counted */
	char *private_title;	/* of a private finding: all of it that may be published */
};

struct tests {
	struct test *items;
	size_t count, capacity;
};

static inline const struct program *test_program(const struct test *test)
{
	return &test->programs.items[test->programs.count - 1];
}

/* The bug whose return it was made from, or NONE. */
static inline int test_returned_bug(const struct test *test)
{
	return test->key ? bug_of_key(test->key) : NONE;
}

/* These append. On failure the caller still frees the tests. */
bool tests_add_builtin(struct tests *tests, const struct builtin *builtin, struct error *error);
/*
 * A program, a log, a stored trace or a finding's folder; a folder of them; a campaign; or the name
 * of a built-in test or folder. NULL is all.
 */
bool tests_add(struct tests *tests, const char *operand, struct error *error);
/* The same, for an operand that must stand for one test. */
bool tests_add_one(struct tests *tests, const char *operand, struct error *error);
void tests_free(struct tests *tests);
/* With only such characters as a shell and make leave alone. The caller frees it. */
char *test_file_name(const char *name);

/* comments.c */
struct lines;
bool test_read_comments(struct test *test, struct lines *lines, struct error *error);
/* As a file that gives the same test. */
void test_print(const struct test *test, struct text *out);
