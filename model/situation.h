/*
 * Which operation met which state of an event, its group and its task, on which channel a state
 * was seen, and what was claimed of it. A campaign seeks new situations, as it seeks new coverage.
 */
#pragma once

#include "program/program.h"

struct claim;
struct fact;
struct model;

/* Set in those of few aspects, which stand for a whole rule of the interface. */
#define SITUATION_IS_BROAD 1u

/* Each is a hash. One may be there many times. */
struct situations {
	uint32_t *items;
	size_t count, capacity;
};

/* Of the operation that comes next, with its handlers or the rest of its race. */
void situations_of_step(struct model *model, struct situations *out);
void situations_of_fact(const struct fact *fact, struct situations *out);
void situations_of_claim(const struct fact *fact, const struct claim *claim,
			 struct situations *out);
