/* What the kernel's KCOV saw of one run. An address is its lower half, which tells it apart. */
#pragma once

#include "base/text.h"

enum coverage_kind {
	COVER_NOTHING,
	COVER_EDGES,
	COVER_COMPARISONS,
};

enum {
	MAX_COVERAGE_BYTES = 256 << 10,
	STRAY = 1, /* comes before a block that ran outside the covered tasks, and is none itself */
};

/* A block, and the one that ran before it in the same task. */
struct edge {
	uint32_t from, to;
};

/* A value that the kernel compared, and what with. */
struct operands {
	uint64_t seen, wanted;
};

/* Each item is there once, but for a few. */
struct coverage {
	VECTOR(struct edge) edges;
	VECTOR(struct operands) comparisons;
};

/* A part of an item at the end is left out. */
struct coverage coverage_decode(enum coverage_kind kind, const struct text *bytes);
void coverage_free(struct coverage *coverage);
