#include "fuzzer/campaign/suppression.h"

#include <stdlib.h>
#include <string.h>

struct suppression *suppressions_find(const struct suppressions *suppressions, const char *title)
{
	for_each(suppression, suppressions)
		if (strcmp(suppression->title, title) == 0)
			return suppression;
	return NULL;
}

void suppressions_add(struct suppressions *suppressions, const char *title,
		      const struct program *pattern)
{
	if (!suppressions_find(suppressions, title))
		*vector_add(suppressions) =
			(struct suppression){ format("%s", title), program_copy(pattern), 0 };
}

/* Where the program has had the pattern's kinds of operation, in their order; or its length. */
static size_t completion(const struct program *pattern, const struct program *program)
{
	size_t matched = 0;

	for (size_t i = 0; i < program->count && matched < pattern->count; i++)
		if (program->items[i].kind == pattern->items[matched].kind &&
		    ++matched == pattern->count)
			return i;
	return program->count;
}

size_t suppressions_safe_length(const struct suppressions *suppressions,
				const struct program *program, uint64_t work_time)
{
	size_t length = program->count;

	/* A rare crash is left alone, however much a frequent one takes. */
	for_each(suppression, suppressions)
		if (suppression->time_lost * suppressions->count >
		    work_time / 100 * SUPPRESSION_PERCENT)
			length = MIN(length, completion(&suppression->pattern, program) ?: length);
	return length;
}

void suppressions_free(struct suppressions *suppressions)
{
	for_each(suppression, suppressions) {
		free(suppression->title);
		program_free(&suppression->pattern);
	}
	free(suppressions->items);
	*suppressions = (struct suppressions){ 0 };
}
