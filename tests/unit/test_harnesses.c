/* The harnesses of `make fuzz-self`, on their seeds and on each input that once failed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "tests/fuzz/harness.h"

/* A broken promise or a sanitizer ends the process. */
static void replay(void **state)
{
	const struct harness *harness = *state;
	char *pattern = format("tests/data/fuzz/%s/*", harness->name);
	glob_t seeds = source_files(harness->seeds), finds = source_files(pattern);
	size_t fed = 0, accepted = 0;

	if (harness->prepare)
		harness->prepare();
	for (size_t i = 0; i < seeds.gl_pathc; i++) {
		struct text seed = read_seed(harness, seeds.gl_pathv[i]);

		fed += seed.length > 0;
		accepted += seed.length && harness->feed(&seed);
		text_free(&seed);
	}
	/* A few consoles are samples of what is no crash. */
	assert_in_range(accepted, fed * 9 / 10 ?: 1, fed);
	for (size_t i = 0; i < finds.gl_pathc; i++) {
		struct text input = read_input(finds.gl_pathv[i]);

		print_message("# %s\n", finds.gl_pathv[i]);
		harness->feed(&input);
		text_free(&input);
	}
	globfree(&seeds);
	globfree(&finds);
	free(pattern);
}

int main(void)
{
	VECTOR(struct CMUnitTest) tests = { 0 };

	for (const struct harness *const *harness = harnesses; *harness; harness++)
		*vector_add(&tests) = (struct CMUnitTest){ .name = (*harness)->name,
							   .test_func = replay,
							   .initial_state = (void *)*harness };

	int failed = _cmocka_run_group_tests("harnesses", tests.items, tests.count, NULL, NULL);
	free(tests.items);
	return failed;
}
