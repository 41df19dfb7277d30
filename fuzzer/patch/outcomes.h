/* What a series breaks and mends, and which of its patches does. */
#pragma once

#include "fuzzer/patch/series.h"
#include "fuzzer/profile/closing.h"
#include "replay/json/paths.h"

/* All zeroes is none. */
struct outcomes {
	struct outcome {
		enum heading heading; /* new, back or fixed */
		char *title;
		char *test;    /* that shows it: a finding's folder, or a built-in test */
		json_t *entry; /* of a finding, as in a summary; NULL for a built-in test */
		size_t before,
			after; /* the last step that is as the base, and the first that is not */
	} * items;
	size_t count, capacity;
	size_t tests_run, tests_skipped;
};

/* Runs the corpus on both of the kernels that `sides` names. */
enum exit_status outcomes_of_corpus(struct outcomes *outcomes, const struct options *sides);
/* Its new findings take the place of the tests that fail alike. Returns its summary, or NULL. */
json_t *outcomes_of_campaign(struct outcomes *outcomes, const char *folder);
/* Bisects the series for each. */
void outcomes_blame(struct outcomes *outcomes, const struct series *series,
		    const struct options *sides);
/* Puts the lists `new`, `back` and `fixed`. Paths are given from `folder`. */
void outcomes_describe(const struct outcomes *outcomes, const char *folder, json_t *answer);
void outcomes_free(struct outcomes *outcomes);
