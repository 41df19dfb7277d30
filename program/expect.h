/*
 * A program's own `expect` lines. It keeps them as text, in which the operations go by their pins
 * and not by their places, so that they can be moved. A line that loses one is gone.
 */
#pragma once

#include "program/claim.h"

#define EXPECT_ORACLE "program.expect"

/* The line, less its first word. If it is refused, `why` gets the cause. */
bool program_add_expect(struct program *program, const char *line, struct text *why);
void program_print_expects(const struct program *program, struct text *out);

/* A claim for each line. The caller frees `items`. */
struct claims program_expects(const struct program *program);
/* Drops the lines of all others, which need not stay true as the program shrinks. */
void program_keep_expect(struct program *program, const struct claim *claim);

/* Minus an errno, if a line says that the operation fails; or else 0. */
int64_t program_expected_failure(const struct program *program, size_t op);
