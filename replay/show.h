/* A trace, for people. */
#pragma once

#include "program/trace.h"

/* Each operation, under the name that claims give it, with its result and what it yielded. */
void trace_show(const struct program *program, const struct trace *trace, struct text *out);
/* Only the results and yields, a line for each operation. */
void trace_show_outcomes(const struct program *program, const struct trace *trace,
			 struct text *out);
