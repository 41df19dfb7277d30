/* perfidy regress --add: a finding, as one commented file in a corpus. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzzer/regress/regress.h"
#include "replay/finding/privacy.h"

#define FINDINGS_FOLDER "found" /* of the built-in corpus */

enum {
	MAX_TEST_SIZE = 64 << 20
};

/* Only the folders in perfidy's own corpus/ are built in, and not files beside them. */
static bool is_built_in(const char *corpus)
{
	return folder_has(corpus, "embed.mk");
}

static char *find_corpus(const struct options *options, struct error *error)
{
	if (options->operand_count)
		return format("%s", options->operands[0]);
	if (is_built_in("corpus"))
		return format("corpus");

	char *corpus = format("%s/corpus", getenv("PERFIDY_SOURCE") ?: ".");
	if (is_built_in(corpus))
		return corpus;
	free(corpus);
	error_set(error, STATUS_BAD_INPUT,
		  "this is no checkout of perfidy, so name a folder: --add FINDING PATH");
	return NULL;
}

/* A finding has the name that a campaign gives it, whatever its folder is called. */
static char *name_for(const struct test *test)
{
	struct symptom symptom = { .oracle = test->oracle };

	if (test->key && test->oracle != NONE) {
		snprintf(symptom.key, sizeof(symptom.key), "%s", test->key);
		return symptom_name(&symptom);
	}
	return test_file_name(test->known != NONE ? known_bugs[test->known]->name
						  : basename(test->name));
}

static bool write_unless_taken(const char *path, const struct text *text, struct error *error)
{
	AUTO(text) old = { 0 };

	if (!path_is_taken(path))
		return file_write(path, text->data, text->length, error);
	return file_read(path, MAX_TEST_SIZE, &old, error) &&
	       (strcmp(text_string(&old), text->data) == 0 ||
		bad_input(error, "%s exists, and differs: remove it first", path));
}

static bool add(struct test *test, const char *corpus, struct error *error)
{
	AUTO_FREE char *folder =
		format("%s%s", corpus, is_built_in(corpus) ? "/" FINDINGS_FOLDER : "");
	AUTO_FREE char *name = name_for(test),
		       *path = format("%s/%s.%s", folder, *name ? name : "test",
				      test->private_title ? "private" : "txt");
	AUTO(text) text = { 0 };

	if (!test->comment.length)
		text_add(&test->comment, "Expected: %s.",
			 test->oracle == NONE ? "no oracle finds fault with this program"
					      : oracle_promise(test->oracle)->promise);
	if (test->private_title) {
		text_add(&text, "# ");
		text_add_plain(&text, test->private_title);
		text_add(&text, "\n# Private: " PRIVATE_REASON ".\n");
	} else {
		test_print(test, &text);
	}
	if (!folder_create(folder, error) || !write_unless_taken(path, &text, error))
		return false;
	printf("%s\n", path);
	if (test->private_title)
		fputs("perfidy: the finding is private, so that file has only its title, and is no "
		      "test. Once the fix is public, copy the finding's program.txt there.\n",
		      stderr);
	else if (is_built_in(corpus))
		fputs("perfidy: `make` builds it in\n", stderr);
	return true;
}

enum exit_status regress_add(const struct options *options)
{
	AUTO(tests) tests = { 0 };
	struct error error;
	AUTO_FREE char *corpus = find_corpus(options, &error);
	bool is_added = corpus && tests_add_one(&tests, options->regress.added, &error) &&
			add(&tests.items[0], corpus, &error);

	return is_added ? STATUS_CLEAN : error_report(&error);
}
