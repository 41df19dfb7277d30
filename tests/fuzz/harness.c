#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define MAX_INPUT ((size_t)16 << 20)

const struct harness *const harnesses[] = {
	&program_harness, &trace_harness,	 &ring_harness,
	&console_harness, &perf_fuzzer_harness,	 &syzkaller_harness,
	&strace_harness,  &perf_verbose_harness, NULL,
};

glob_t source_files(const char *pattern)
{
	char *whole = format("%s/%s", getenv("PERFIDY_SOURCE") ?: ".", pattern);
	glob_t found = { 0 };

	glob(whole, GLOB_BRACE, NULL, &found);
	free(whole);
	return found;
}

struct text tight_copy(const void *bytes, size_t size)
{
	struct text copy = { .data = allocate(size + 1), .length = size, .capacity = size + 1 };

	if (size)
		memcpy(copy.data, bytes, size);
	return copy;
}

struct text read_input(const char *path)
{
	struct text content = { 0 };
	struct error error;

	if (!file_read(path, MAX_INPUT, &content, &error))
		exit(error_report(&error));

	struct text input = tight_copy(content.data, content.length);
	text_free(&content);
	return input;
}

struct text read_seed(const struct harness *harness, const char *path)
{
	struct text content = read_input(path);

	if (harness->make_seed)
		harness->make_seed(path, &content);
	return content;
}

void require(bool holds, const char *promise)
{
	if (holds)
		return;
	fprintf(stderr, "broken promise: %s\n", promise);
	abort();
}

void require_same(const struct text *first, const struct text *second, const char *promise)
{
	bool are_same = first->length == second->length &&
			memcmp(text_string(first), text_string(second), first->length) == 0;

	if (!are_same)
		fprintf(stderr, "first:\n%s\nsecond:\n%s\n", text_string(first),
			text_string(second));
	require(are_same, promise);
}

bool require_clear_refusal(const struct error *error, const char *name)
{
	require(error->status == STATUS_BAD_INPUT, "a refusal is for bad input");
	require(starts_with(error->message, name), "a refusal names the file");
	return false;
}
