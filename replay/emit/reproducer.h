/* What a reproducer is made from. */
#pragma once

#include "program/claim.h"

/* A reproducer that prints KTAP, for the kernel's tools/testing/selftests. */
struct selftest {
	const char *name, *comment;
	unsigned runs_to_show; /* as below */
	bool is_in_tree;       /* so it can use the kernel's harness */
};

struct reproducer {
	const struct features *features; /* `release` is empty if no kernel was asked */
	const struct program *program;
	const struct trace *trace; /* how each call went: recorded, or predicted */
	const char *title;	   /* what is wrong, in a line; NULL if nothing is known to be */
	bool is_crash;		   /* the title is a crash's, and there is no claim */
	const struct claim *claims;
	size_t claim_count;
	unsigned runs_to_show;	/* on average, if it is to repeat itself; otherwise 0 */
	unsigned longest_delay; /* in microseconds; if not 0, rivals wait at random, and nobody is
				   held */
	const struct selftest *selftest; /* NULL for a plain one */
	bool is_difference;   /* it runs on a second kernel too, perhaps of another architecture */
	bool has_last_claims; /* only, since there were too many */
};
