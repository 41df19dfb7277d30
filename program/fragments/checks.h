/* How a reproducer reads a record. */
#pragma once

#include <err.h>

#include "program/fragments/records.h"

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
