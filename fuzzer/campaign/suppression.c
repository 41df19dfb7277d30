#include "fuzzer/campaign/suppression.h"

#include <string.h>

#include "base/guard.h"
#include "fuzzer/campaign/shelves.h"

struct suppressions {
	const struct workspace *workspace;
	pthread_mutex_t lock;
	struct suppression {
		char *name;		/* of the finding */
		struct program pattern; /* its minimized program */
		uint64_t time_lost;
	} * items;
	size_t count, capacity;
};

struct suppressions *suppressions_new(const struct workspace *workspace)
{
	return duplicate(&(struct suppressions){ .workspace = workspace },
			 sizeof(struct suppressions));
}

void suppressions_charge(struct suppressions *suppressions, const struct crash *crash,
			 uint64_t time)
{
	struct symptom symptom = symptom_of_crash(crash);
	AUTO_FREE char *name = symptom_name(&symptom);

	guard(&suppressions->lock);
	for_each(suppression, suppressions) {
		if (strcmp(suppression->name, name) == 0) {
			suppression->time_lost += time;
			return;
		}
	}

	AUTO(program) pattern = shelves_program(suppressions->workspace, name);
	if (pattern.count)
		*vector_add(suppressions) =
			(struct suppression){ format("%s", name), program_copy(&pattern), time };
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

size_t suppressions_safe_length(struct suppressions *suppressions, const struct program *program,
				uint64_t work_time)
{
	size_t length = program->count;

	guard(&suppressions->lock);
	/* A rare crash is left alone, however much a frequent one takes. */
	for_each(suppression, suppressions)
		if (suppression->time_lost * suppressions->count >
		    work_time / 100 * SUPPRESSION_PERCENT)
			length = MIN(length, completion(&suppression->pattern, program) ?: length);
	return length;
}

void suppressions_delete(struct suppressions *suppressions)
{
	for_each(suppression, suppressions) {
		free(suppression->name);
		program_free(&suppression->pattern);
	}
	free(suppressions->items);
	free(suppressions);
}
