/* A program, a stored trace or a finding's folder on the command line. */
#pragma once

#include "program/trace.h"

struct operand {
	char *path;
	bool has_trace; /* otherwise the recording holds a program and nothing else */
	struct recording recording;
};

/* On failure nothing is left to free. */
bool operand_load(struct operand *operand, const char *path, struct error *error);
void operand_free(struct operand *operand);
/* False if the kernel's libpfm4 was asked for one of its hardware events, and refused the name. */
bool operand_is_encoded(const struct operand *operand, const struct features *features,
			struct error *error);
