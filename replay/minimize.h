/* Shrinks a program for as long as it shows the same failure. Knows nothing of guests. */
#pragma once

#include "program/program.h"

enum showing {
	SHOWING_NO,
	SHOWING_YES,
	SHOWING_GIVE_UP, /* interrupted, or there is nothing to run it on */
};

struct rate {
	unsigned shown, runs;
};

struct minimizing {
	/* Runs a candidate once. */
	enum showing (*shows)(void *context, const struct program *candidate);
	/* Optional. The candidate that has just shown the failure is the best so far. */
	void (*improved)(void *context);
	void *context;
	struct rate rate;  /* at which the program fails as it is */
	bool is_costly;	   /* each showing costs a boot, while a miss is cheap */
	uint64_t deadline; /* on clock_now(); 0 for none */
};

/* True if it reached a fixed point. Either way `program` is left as one that showed the failure. */
bool minimize(struct program *program, const struct minimizing *how);
