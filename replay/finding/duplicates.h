/* Whether two failures are likely to have one cause, judged by their minimized programs. */
#pragma once

#include "program/program.h"

#define LEAST_LIKENESS 0.35 /* of two forms of one bug */

struct form {
	const struct program *program; /* whose `check` names the oracle that it breaks */
	const char *kind;	       /* of its symptom */
	bool is_minimized;
};

/*
 * A minimized program holds nothing that its failure can do without, so two forms of one bug share
 * the unusual things that bring it about. From 0 to 1, and the same either way round.
 */
double likeness(const struct form *a, const struct form *b);
