/* For those that print a program an operation at a time. */
#pragma once

#include "program/program.h"

void print_heading(const struct program *program, struct text *out); /* and its directives */
/* `race` is that of the operation before. NULL ends the program. */
void print_step(const struct op *op, uint32_t race, struct text *out);
