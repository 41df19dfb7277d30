/* The work on one failure, as the two halves of triage share it. */
#pragma once

#include "fuzzer/campaign/pending.h"

struct work {
	struct campaign *campaign;
	struct reproduction *repro;
	struct finding finding;
	struct milestone seen_at;
	char *pending; /* its folder; NULL if that could not be written */
	uint64_t began;
};

/* Whether filing it would add no folder. */
bool work_is_duplicate(const struct work *work);
/* Labels the finding and saves or counts it. If that fails, it is put off. */
void work_file_away(struct work *work);
/* Leaves it to a later run: in pending/, or failing that as a program to be run again. */
void work_put_off(const struct work *work);

/* With the lock held: the index of the finding of which it is a variant, or NONE. */
int work_find_parent(const struct work *work, const struct entry *made);
/* False if its folder could not be put in place. */
bool work_file_variant(const struct work *work, const char *staged, const struct entry *made,
		       size_t parent);
