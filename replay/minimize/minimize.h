/* Shrinks a program for as long as it shows the same failure. Knows nothing of guests. */
#pragma once

#include "program/program.h"
#include "replay/reproduce/attempt.h"

struct minimizing {
	/* Runs a candidate once. Called on several threads, each with its own `job`. */
	struct attempt (*attempt)(void *context, unsigned job, const struct program *candidate);
	/* Takes evidence back, one call at a time. */
	void (*settle)(void *context, void *evidence, bool is_best_so_far);
	void *context;
	unsigned jobs;	   /* 0 is 1 */
	struct rate rate;  /* at which the program fails as it is */
	size_t end;	   /* as a look at it gives */
	bool is_costly;	   /* each showing costs a guest, while a miss is cheap */
	uint64_t deadline; /* on clock_now(); 0 for none */
};

/* True if it reached a fixed point. Either way `program` is left as one that showed the failure. */
bool minimize(struct program *program, const struct minimizing *how);
