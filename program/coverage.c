#include "program/coverage.h"

#define FILL(vector, bytes)                                                                        \
	do {                                                                                       \
		(vector)->count = (vector)->capacity = (bytes)->length / sizeof(*(vector)->items); \
		(vector)->items = duplicate(text_string(bytes), (bytes)->length);                  \
	} while (0)

struct coverage coverage_decode(enum coverage_kind kind, const struct text *bytes)
{
	struct coverage coverage = { 0 };

	if (kind == COVER_EDGES)
		FILL(&coverage.edges, bytes);
	else if (kind == COVER_COMPARISONS)
		FILL(&coverage.comparisons, bytes);
	return coverage;
}

void coverage_free(struct coverage *coverage)
{
	free(coverage->edges.items);
	free(coverage->comparisons.items);
	*coverage = (struct coverage){ 0 };
}
