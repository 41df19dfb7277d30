/* Joining campaigns. docs/campaigns.md has the rules. */
#pragma once

#include "fuzzer/report/sources.h"
#include "fuzzer/store/scratch.h"

struct input {
	struct results results;
	json_t *sources; /* the campaigns that it stands for: itself, unless it was merged */
	bool is_repeat;	 /* another input has those too, so it adds nothing to the totals */
};

struct merge {
	VECTOR(struct input) inputs;
	const char *folder;
	struct scratch scratch;
	json_t *summary;
	struct notes remarks;
};

#define for_each_counted(input, merge)                                                             \
	for_each(input, &(merge)->inputs)                                                          \
		if (!(input)->is_repeat)

/* Refuses inputs that cannot be added up, and marks the repeats. */
bool merge_check(struct merge *merge, struct error *error);

/* Each fills in its part of the summary, in this order. */
void merge_totals(struct merge *merge);
bool merge_findings(struct merge *merge, struct error *error);
bool merge_coverage(struct merge *merge, struct error *error);
void merge_history(struct merge *merge);

/* The regular files of a folder become `shelf`/`name` in the merged campaign, all at once. */
bool merge_copy_folder(struct merge *merge, const char *from, const char *shelf, const char *name,
		       struct error *error);
/* The kernels that the campaigns kept, and the shortest program of each known bug. */
bool merge_copy_keepsakes(struct merge *merge, struct error *error);
