/*
 * Which operation met which state of an event, its group and its task, and on which channel a state
 * was seen. A campaign seeks new situations, as it seeks new coverage.
 */
#pragma once

#include "program/program.h"

struct fact;
struct model;

/* Each is a hash. One may be there many times. */
struct situations {
	uint32_t *items;
	size_t count, capacity;
};

/* Of the operation that comes next, with its handlers or the rest of its race. */
void situations_of_step(struct model *model, struct situations *out);
void situations_of_fact(const struct fact *fact, struct situations *out);
/* Those that a run on a sound kernel would most likely meet. */
void situations_predict(const struct features *features, const struct program *program,
			struct situations *out);
