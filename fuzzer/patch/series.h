/* The patches under test, as a row of source trees, and a kernel for each. kernel/series.sh has
 * git. */
#pragma once

#include "fuzzer/options.h"

struct series {
	/* The first is the base, and each later one has one more patch. */
	struct step {
		const char *tree, *subject;
	} * items;
	size_t count, capacity;
	const struct options *options;
	struct text strings;
};

bool series_load(struct series *series, const struct options *options, struct error *error);
void series_free(struct series *series);
/* From the base to the last step, with whole files as context. */
bool series_diff(const struct series *series, struct text *diff, struct error *error);
/* The image's path, which the caller frees. NULL sets the error. */
char *series_build(const struct series *series, size_t step, struct error *error);
