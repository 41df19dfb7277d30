/* From a log of programs to the few that fail. */
#pragma once

#include "replay/reproduce/rerun.h"

struct search {
	const struct log *log; /* none of its programs is too long to run */
	struct wish wish;
	int best_merit; /* ends the search at once */
	int good_merit; /* ends it once the whole log has run; 0 for none */
	/* Until then the log is run again and again, in case the failure is flaky. */
	uint64_t patient_until;
	unsigned most_passes; /* 0 for no limit */
	uint64_t deadline;
};

struct found {
	int merit;		/* 0 if nothing was found */
	struct failure failure; /* with its history */
	struct rate rate;	/* of runs of that history */
	unsigned passes;	/* how often the whole log was run */
};

/* Runs ever longer ends of the log, on all jobs. */
struct found reproduction_search(struct reproduction *repro, const struct search *search);

/* Leaves in a failure's history the programs that the failure needs. */
void reproduction_find_culprits(struct reproduction *repro, struct failure *failure,
				struct rate rate, uint64_t deadline);
