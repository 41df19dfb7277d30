#include "fuzzer/campaign/hazard.h"

#include <stdlib.h>
#include <string.h>

struct hazard *hazards_find(const struct hazards *hazards, const char *title)
{
	for_each(hazard, hazards)
		if (strcmp(hazard->title, title) == 0)
			return hazard;
	return NULL;
}

void hazards_add(struct hazards *hazards, const char *title, const struct program *pattern)
{
	if (!hazards_find(hazards, title))
		*vector_add(hazards) =
			(struct hazard){ format("%s", title), program_copy(pattern), 0 };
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

size_t hazards_safe_length(const struct hazards *hazards, const struct program *program,
			   uint64_t work_time)
{
	size_t length = program->count;

	/* A rare crash is left alone, however much a frequent one takes. */
	for_each(hazard, hazards)
		if (hazard->time_lost * hazards->count > work_time / 100 * HAZARD_PERCENT)
			length = MIN(length, completion(&hazard->pattern, program) ?: length);
	return length;
}

void hazards_free(struct hazards *hazards)
{
	for_each(hazard, hazards) {
		free(hazard->title);
		program_free(&hazard->pattern);
	}
	free(hazards->items);
	*hazards = (struct hazards){ 0 };
}
