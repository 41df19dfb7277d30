/* Turns a program into a standalone C file that checks itself. */
#pragma once

#include "program/claim.h"

/* A reproducer that prints KTAP, for the kernel's tools/testing/selftests. */
struct selftest {
	const char *name, *comment;
	const char *known_bug; /* why a failure is expected, or NULL */
	unsigned runs_to_show; /* as below */
};

struct reproducer {
	const struct features *features; /* `release` is empty if no kernel was asked */
	const struct program *program;
	const struct trace *trace; /* how each call went: recorded, or predicted */
	const char *title;	   /* what is wrong, in a line; NULL if nothing is known to be */
	bool is_crash;		   /* the title is a crash's, and there is no claim */
	const struct claim *claims;
	size_t claim_count;
	unsigned runs_to_show;		 /* on average, if it is to repeat itself; otherwise 0 */
	const struct selftest *selftest; /* NULL for a plain one */
};

/* The C program exits 0 where the kernel behaves, 1 where it shows the bug, 4 if it cannot tell. */
void emit_c(const struct reproducer *reproducer, struct text *out);

/*
 * With no run to go by: checks the claims of the program's `check` oracle, or else all. `asked`
 * gives the hardware events: those of a kernel, or features_assumed().
 */
void emit_program_for(const struct features *asked, const struct program *program,
		      struct text *out);
/* The same, as a selftest. False, and nothing is added, if it would check nothing. */
bool emit_selftest(const struct features *asked, const struct program *program,
		   const struct selftest *selftest, struct text *out);
