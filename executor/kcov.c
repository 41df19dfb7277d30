#include "executor/kcov.h"

#include <fcntl.h>
#include <linux/kcov.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "executor/arena.h"

enum {
	COVERED_ACTORS = 4, /* as many as a generated program has */
	FIRST_FD = ARENA_FD + 1,
	/* The kernel touches every page of it each time an actor starts. */
	AREA_WORDS = 64 << 10,
	WORDS_PER_COMPARISON = 4,
	SEEN_BITS = 12,
};

static uint64_t *areas[COVERED_ACTORS];

static bool open_area(int actor)
{
	const size_t size = AREA_WORDS * sizeof(uint64_t);
	int fd = open("/sys/kernel/debug/kcov", O_RDWR);
	void *area = MAP_FAILED;

	if (fd < 0)
		return false;
	if (ioctl(fd, KCOV_INIT_TRACE, (unsigned long)AREA_WORDS) == 0)
		area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	bool is_open = area != MAP_FAILED && madvise(area, size, MADV_DONTFORK) == 0 &&
		       dup2(fd, FIRST_FD + actor) >= 0;
	areas[actor] = is_open ? area : NULL;
	close(fd);
	return is_open;
}

bool kcov_start(int actor, enum coverage_kind kind)
{
	return kind != COVER_NOTHING && actor < COVERED_ACTORS &&
	       ioctl(FIRST_FD + actor, KCOV_ENABLE,
		     kind == COVER_EDGES ? KCOV_TRACE_PC : KCOV_TRACE_CMP) == 0;
}

void kcov_stop(int actor)
{
	ioctl(FIRST_FD + actor, KCOV_DISABLE, 0);
}

void kcov_open(struct features *features)
{
	for (int actor = 0; actor < COVERED_ACTORS; actor++)
		if (!open_area(actor))
			return;
	features->offered |= BIT(FEATURE_KCOV);
	if (kcov_start(0, COVER_COMPARISONS))
		features->offered |= BIT(FEATURE_KCOV_COMPARISONS);
	kcov_stop(0);
	areas[0][0] = 0;
}

/* Keys that share a place put each other out, so one may seem new twice. */
static bool is_new(uint64_t seen[BIT(SEEN_BITS)], uint64_t key)
{
	uint64_t *place = &seen[hash_of(key) >> (32 - SEEN_BITS)];
	bool was_there = *place == key;

	*place = key;
	return !was_there;
}

static void add_item(struct text *out, const void *item, size_t size)
{
	if (out->length + size <= MAX_COVERAGE_BYTES)
		text_add_bytes(out, item, size);
}

/* The fault kernel marks the blocks of interrupts, which would make new edges wherever they came.
 */
static void collect_edges(const uint64_t *area, uint64_t *seen, struct text *out)
{
	const uint64_t *end = area + 1 + MIN(area[0], AREA_WORDS - 1);
	uint64_t pairs[2] = { 0 };

	for (const uint64_t *at = area + 1; at < end; at++) {
		uint64_t pair = pairs[*at >> 63] = pairs[*at >> 63] << 32 | (uint32_t)*at;

		if (is_new(seen, pair))
			add_item(out, &(struct edge){ (uint32_t)(pair >> 32), (uint32_t)pair },
				 sizeof(struct edge));
	}
}

/* The kernel puts a constant first. */
static void collect_comparisons(const uint64_t *area, uint64_t *seen, struct text *out)
{
	uint64_t count = MIN(area[0], (AREA_WORDS - 1) / WORDS_PER_COMPARISON);

	for (const uint64_t *record = area + 1; count--; record += WORDS_PER_COMPARISON) {
		struct operands operands = { .seen = record[2], .wanted = record[1] };

		if (operands.seen == operands.wanted ||
		    !is_new(seen, operands.seen * 31 + operands.wanted * 0x100000001))
			continue;
		add_item(out, &operands, sizeof(operands));
		if (!(record[0] & KCOV_CMP_CONST))
			add_item(out, &(struct operands){ record[1], record[2] }, sizeof(operands));
	}
}

void kcov_collect(enum coverage_kind kind, struct text *out)
{
	uint64_t seen[BIT(SEEN_BITS)];

	memset(seen, 0, sizeof(seen));
	for_each_in_array(area, areas) {
		if (!*area)
			continue;
		(kind == COVER_EDGES ? collect_edges : collect_comparisons)(*area, seen, out);
		(*area)[0] = 0;
	}
}
