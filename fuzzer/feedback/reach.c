#include "fuzzer/feedback/reach.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COVERAGE_HEADING "perfidy coverage 1"

static uint32_t mark_of(uint64_t key)
{
	return hash_of(key) >> (32 - MARK_BITS);
}

struct marks marks_of(const struct coverage *coverage, const struct situations *situations)
{
	size_t capacity = coverage->edges.count + situations->count;
	struct marks marks = { .items = allocate(capacity * sizeof(uint32_t)),
			       .capacity = capacity,
			       .edges = coverage->edges.count };

	for_each(edge, &coverage->edges)
		marks.items[marks.count++] = mark_of((uint64_t)edge->from << 32 | edge->to);
	for_each(situation, situations)
		marks.items[marks.count++] = mark_of(*situation);
	return marks;
}

/* True if it was clear. */
static bool set_bit(uint64_t *bitmap, uint32_t bit)
{
	bool was_clear = !(bitmap[bit / 64] & BIT(bit % 64));

	bitmap[bit / 64] |= BIT(bit % 64);
	return was_clear;
}

void reach_add_mark(struct reach *reach, uint32_t listed)
{
	if (!reach->seen_marks)
		reach->seen_marks = allocate(MARKS / 8);
	if (set_bit(reach->seen_marks, listed % MARKS)) {
		++*(listed & EDGE_MARK ? &reach->edges : &reach->situations);
		*vector_add(&reach->marks) = listed;
	}
}

void reach_add_block(struct reach *reach, uint32_t block)
{
	if (!reach->seen_blocks)
		reach->seen_blocks = allocate(BIT(BLOCK_BITS) / 8);
	if (set_bit(reach->seen_blocks, block & (BIT(BLOCK_BITS) - 1)))
		*vector_add(&reach->blocks) = block;
}

void reach_add(struct reach *reach, const struct coverage *coverage, const struct marks *marks)
{
	for (size_t i = 0; i < marks->count; i++)
		reach_add_mark(reach, marks->items[i] | (i < marks->edges ? EDGE_MARK : 0));
	for_each(edge, &coverage->edges)
		if (edge->to != STRAY)
			reach_add_block(reach, edge->to);
}

struct reach reach_copy_lists(const struct reach *reach)
{
	struct reach copy = { 0 };

	for_each(mark, &reach->marks)
		*vector_add(&copy.marks) = *mark;
	for_each(block, &reach->blocks)
		*vector_add(&copy.blocks) = *block;
	return copy;
}

void reach_print(const struct reach *reach, struct text *out)
{
	text_add(out, COVERAGE_HEADING "\n");
	for_each(block, &reach->blocks)
		text_add(out, "%08" PRIx32 "\n", *block);
}

bool reach_parse(struct reach *reach, struct lines *lines, struct error *error)
{
	if (strcmp(lines_next(lines) ?: "", COVERAGE_HEADING) != 0)
		return bad_line(lines, error, "it does not begin with \"" COVERAGE_HEADING "\"");
	for (char *line, *end; (line = lines_next(lines));) {
		unsigned long block = strtoul(line, &end, 16);

		if (*end || block > UINT32_MAX)
			return bad_line(lines, error, "this is no address");
		reach_add_block(reach, (uint32_t)block);
	}
	return !lines_failed(lines, error);
}

void reach_free(struct reach *reach)
{
	free(reach->seen_marks);
	free(reach->seen_blocks);
	free(reach->marks.items);
	free(reach->blocks.items);
	*reach = (struct reach){ 0 };
}
