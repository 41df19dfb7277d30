/* How far a campaign has got: the kernel's edges and blocks, and the model's situations. */
#pragma once

#include "base/lines.h"
#include "model/situation.h"
#include "program/coverage.h"

enum {
	MARK_BITS = 20,
	MARKS = 1 << MARK_BITS,
	BLOCK_BITS = 27,   /* a kernel's code is no larger */
	EDGE_MARK = MARKS, /* in a reach's list, added to the mark of an edge */
};

/* What one run reached, each as a number below MARKS. Two things may share a number. */
struct marks {
	uint32_t *items;
	size_t count, capacity;
	size_t edges; /* they come first */
};

struct marks marks_of(const struct coverage *coverage, const struct situations *situations);

/* All zeroes is nothing. It takes no lock. */
struct reach {
	uint64_t *seen_marks, *seen_blocks; /* bitmaps */
	VECTOR(uint32_t) marks, blocks;	    /* in the order in which they were reached */
	uint64_t edges, situations;
};

void reach_add(struct reach *reach, const struct coverage *coverage, const struct marks *marks);
void reach_add_mark(struct reach *reach, uint32_t listed);
void reach_add_block(struct reach *reach, uint32_t block);
/* A copy that is good for printing only. */
struct reach reach_copy_lists(const struct reach *reach);
/* coverage.txt. docs/campaigns.md describes it. */
void reach_print(const struct reach *reach, struct text *out);
bool reach_parse(struct reach *reach, struct lines *lines,
		 struct error *error); /* adds its blocks */
void reach_free(struct reach *reach);
