/* From a race that ran free to the same race, held at a place that it passed. */
#pragma once

#include "program/trace.h"

struct holds {
	struct op *items;
	size_t count, capacity;
};

/* One for each call that a hold with no place has yielded. The caller frees them. */
struct holds holds_passed(const struct program *program, const struct trace *trace);
/* A copy with that hold in place of its own, and without its race's delays. */
struct program program_with_hold(const struct program *program, const struct op *hold);

struct held {
	uint64_t began, ended; /* 0 if the actor never came there */
};

struct held held_in(const struct program *program, const struct trace *trace);
