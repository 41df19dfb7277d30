/* How a reproducer reads a record. */
#pragma once

#include <err.h>

#include "program/fragments/records.h"

/* `size` bytes at `offset` in the nth record of a type; with no size, its privilege mode. */
static inline long field(const struct records *records, uint32_t type, long nth, size_t offset,
			 size_t size)
{
	const struct perf_event_header *record = find_record(records, type, nth);

	if (!record || offset + size > record->size)
		errx(4, "cannot tell: a record is missing or short");
	return size ? record_field(record, offset, size) : record_mode(record);
}
