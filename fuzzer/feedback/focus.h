/* The kernel's code at which a campaign aims, and the programs that reach it. Any thread may call.
 */
#pragma once

#include "base/random.h"
#include "program/coverage.h"
#include "program/features.h"
#include "program/log.h"
#include "vm/blocks.h"

struct focus;

/* It takes the lines over, and aims at none of them yet. */
struct focus *focus_new(struct block_lines *lines);
/* Aims at what --focus says: FUNCTION, FILE or FILE:LINE, with commas between them. */
struct focus *focus_of(const struct target *target, const char *list, struct error *error);
void focus_delete(struct focus *focus); /* or NULL */

/* Aims at the line, and less keenly at the rest of its function. False if no block has it. */
bool focus_on_line(struct focus *focus, const char *file, unsigned line);
const struct block_lines *focus_lines(const struct focus *focus);
/* Whether it aims at some of the code of the symbol whose name is those bytes. */
bool focus_has_symbol(const struct focus *focus, const char *name, size_t length);
const struct paths *focus_functions(const struct focus *focus);

/* Each built-in program that the kernel can run unharmed, once: between them they reach much. */
bool focus_take_seed(struct focus *focus, const struct features *features, struct program *seed);
void focus_learn(struct focus *focus, const struct program *program,
		 const struct coverage *coverage, bool is_fertile);
/* One that reaches a block which few do. False if there is no such block. */
bool focus_choose_parent(struct focus *focus, struct random *random, struct program *parent);

/* These are for when the jobs have ended. */
void focus_sum_up(const struct focus *focus, struct text *out);
/* `*shortest` becomes a program that reached it, unless it ran only outside the programs' tasks. */
bool focus_has_reached(const struct focus *focus, const char *file, unsigned line,
		       const struct log **shortest);
/* Whether the kernel told of what ran outside those tasks. */
bool focus_sees_everywhere(const struct focus *focus);
