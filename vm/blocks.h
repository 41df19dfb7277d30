/* Which lines of a kernel's source belong to which of its KCOV blocks. */
#pragma once

#include "base/file.h"
#include "vm/target.h"

/* The line is sure to run if the block does. A block has several lines, and a line several blocks.
 */
struct block_line {
	uint32_t block;
	unsigned line;
	const char *symbol, *function, *file; /* `function` may be inlined in `symbol` */
};

/* All zeroes is none. */
struct block_lines {
	struct block_line *items;
	size_t count, capacity;
	struct text strings;
};

/* Of these functions and files. */
bool block_lines_load(struct block_lines *lines, const struct target *target,
		      const struct paths *names, struct error *error);
void block_lines_free(struct block_lines *lines);
/* Whether its file's path ends in that one. */
bool block_line_is_in(const struct block_line *line, const char *file);
