/* Changes one argument of an operation, or one field of its attributes. */
#pragma once

#include "base/random.h"
#include "program/coverage.h"
#include "program/program.h"

/* A new source is one of `sources`. */
void change_field(struct op *op, uint64_t sources, struct random *random);

/* Gives a field that holds `seen` the value `wanted`. False if the program has no such field. */
bool apply_operands(struct program *program, struct operands operands, struct random *random);
