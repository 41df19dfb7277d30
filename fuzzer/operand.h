/* A file on the command line that holds a program, or a stored trace. */
#pragma once

#include "program/trace.h"

struct operand {
	const char *path;
	bool has_trace; /* otherwise the recording holds a program and nothing else */
	struct recording recording;
};

/* On failure nothing is left to free. */
bool operand_load(struct operand *operand, const char *path, struct error *error);
void operand_free(struct operand *operand);
