#include "tests/support/consoles.h"

#include <glob.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "vm/console.h"

#define FOLDER "tests/data/console/"

static struct text read_whole(const char *path)
{
	struct text sample = { 0 };
	struct error error;

	assert_true(file_read(path, CONSOLE_LIMIT, &sample, &error));
	return sample;
}

void for_each_sample_in(const char *pattern,
			void (*check)(const char *expected, const char *console))
{
	glob_t samples;

	assert_int_equal(glob(pattern, 0, NULL, &samples), 0);
	for (size_t i = 0; i < samples.gl_pathc; i++) {
		struct text sample = read_whole(samples.gl_pathv[i]);
		char *console = sample.data;
		const char *first_line = strsep(&console, "\n");

		check(first_line + strlen("# "), console);
		text_free(&sample);
	}
	globfree(&samples);
}

void for_each_sample(void (*check)(const char *expected, const char *console))
{
	for_each_sample_in(FOLDER "*.txt", check);
}

struct text read_sample(const char *name)
{
	char *path = format(FOLDER "%s.txt", name);
	struct text sample = read_whole(path), console = { 0 };

	text_add(&console, "%s", strchr(sample.data, '\n') + 1);
	text_free(&sample);
	free(path);
	return console;
}
