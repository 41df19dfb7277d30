/*
 * Starting tasks and handing turns over takes as long as a thousand quick calls. A tail makes
 * hundreds of those in the state that a program has paid for.
 */
#pragma once

#include "base/random.h"
#include "program/program.h"

/* Appends nothing if no event is left, or the model cannot follow the program to its end. */
void add_tail(struct program *program, const struct features *features, struct random random);
/* As a campaign does, to three programs in four. */
void maybe_add_tail(struct program *program, const struct features *features, uint64_t seed,
		    uint64_t number);
