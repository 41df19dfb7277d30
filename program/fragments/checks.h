/* How a reproducer reads a record. */
#pragma once

#include <err.h>

#include "program/fragments/records.h"

/* The records of a type in a ring that has not wrapped. */
static inline long count_in_ring(const struct perf_event_mmap_page *ring, unsigned type)
{
	long head = (long)__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), count = 0;
	const struct perf_event_header *record;

	for (long at = 0; at < head; at += record->size ?: head) {
		record = (const void *)ring + ring->data_offset + at;
		count += record->type == type;
	}
	return count;
}

/* `size` bytes at `offset` in the nth record of a type, in a ring that has not wrapped. */
static inline long field_in_ring(const struct perf_event_mmap_page *ring, unsigned type, int nth,
				 int offset, size_t size)
{
	const struct perf_event_header *record = (const void *)ring + ring->data_offset;
	long value = 0;

	while (record->type != type || nth--)
		record = (const void *)record + record->size;
	return *(long *)memcpy(&value, (const void *)record + offset, size);
}

/* `size` bytes at `offset` in the nth record of a type. */
static inline long field(const struct records *all, uint32_t type, long nth, int offset, int size)
{
	long value = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(all, at));)
		if (at->type == type && nth-- == 0 && offset >= 0 && offset + size <= at->size)
			return *(long *)memcpy(&value, (const char *)at + offset, (size_t)size);
	errx(4, "cannot tell: a record is missing or short");
}

/* Likewise, `back` bytes before the record's end, where sample_id is. */
static inline long last_field(const struct records *all, uint32_t type, int nth, int back, int size)
{
	return field(all, type, nth, (int)field(all, type, nth, 6, 2) - back, size);
}
