/* Compares two kernels' runs of one program. Pure; pair.h asks the oracles who is right. */
#pragma once

#include "replay/reproduce/measures.h"

enum likeness {
	RUNS_AGREE,
	RUNS_DIFFER,
	RUNS_DIFFER_BY_FEATURE,
};

struct contrast {
	enum likeness likeness;
	uint64_t compared[TOPICS]; /* numbers, up to the first difference */

	struct violation violation; /* if they differ: the first run is not as the other */
	int64_t seen, other_seen;
	char feature[FEATURE_NAME_SIZE]; /* that explains it */
};

/* Stands where an oracle's promise would. */
extern const struct promise kernels_agree;

/* Of runs of the same program. Only the first difference counts: the rest may follow from it. */
struct contrast compare_runs(const struct run_to_check *run, const struct run_to_check *other);
/* Whether both are the same difference, down to the numbers. */
bool contrast_repeats(const struct contrast *a, const struct contrast *b);
