/* The harnesses as a program, which tests/fuzz/run.sh hands to AFL++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/fuzz/harness.h"

#define INPUTS_PER_PROCESS 10000
#define MAX_SEED ((size_t)16 << 10)

static const char usage[] = "usage: harness                    list the parsers\n"
			    "       harness PARSER FILE...     feed it these inputs\n"
			    "       harness PARSER --seed DIR  write its seeds there\n"
			    "       harness PARSER             serve afl-fuzz\n";

#ifdef __AFL_COMPILER
__AFL_FUZZ_INIT()
#endif

static int serve_afl(const struct harness *harness)
{
#ifdef __AFL_COMPILER
	__AFL_INIT();

	const unsigned char *bytes = __AFL_FUZZ_TESTCASE_BUF;
	while (__AFL_LOOP(INPUTS_PER_PROCESS)) {
		struct text input = tight_copy(bytes, __AFL_FUZZ_TESTCASE_LEN);

		harness->feed(&input);
		text_free(&input);
	}
	return STATUS_CLEAN;
#else
	fprintf(stderr, "harness: fuzzing %s needs a build by afl-cc\n", harness->name);
	return STATUS_BAD_INPUT;
#endif
}

static int write_seeds(const struct harness *harness, const char *folder)
{
	glob_t found = source_files(harness->seeds);
	struct error error;
	bool written = folder_create(folder, &error);

	for (size_t i = 0; written && i < found.gl_pathc; i++) {
		struct text seed = read_seed(harness, found.gl_pathv[i]);
		char *path = format("%s/%zu", folder, i);

		if (seed.length)
			written = file_write(path, seed.data, MIN(seed.length, MAX_SEED), &error);
		free(path);
		text_free(&seed);
	}
	globfree(&found);
	return written ? STATUS_CLEAN : (int)error_report(&error);
}

static int feed_files(const struct harness *harness, char **paths)
{
	for (; *paths; paths++) {
		struct text input = read_input(*paths);

		harness->feed(&input);
		text_free(&input);
	}
	return STATUS_CLEAN;
}

int main(int argc, char **argv)
{
	const struct harness *chosen = NULL;

	for (const struct harness *const *harness = harnesses; *harness; harness++) {
		if (argc == 1)
			puts((*harness)->name);
		else if (strcmp(argv[1], (*harness)->name) == 0)
			chosen = *harness;
	}
	if (argc == 1)
		return STATUS_CLEAN;
	if (!chosen) {
		fputs(usage, stderr);
		return STATUS_BAD_INPUT;
	}
	if (chosen->prepare)
		chosen->prepare();
	if (argc == 4 && strcmp(argv[2], "--seed") == 0)
		return write_seeds(chosen, argv[3]);
	return argc > 2 ? feed_files(chosen, argv + 2) : serve_afl(chosen);
}
