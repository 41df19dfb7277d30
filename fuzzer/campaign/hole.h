/* The hole that installing a second event on a CPU leaves in the samples of the first. */
#pragma once

#include "program/trace.h"

/* Times are in nanoseconds. */
struct hole {
	uint64_t installs; /* with a sample on either side; 0 if nothing could be measured */
	uint64_t period;
	uint64_t usual_gap;		   /* the median, away from installs */
	uint64_t install_gap, longest_gap; /* across an install: the median and the maximum */
};

struct program hole_program(const struct features *features);
struct hole hole_measure(const struct program *program, const struct trace *trace);
