#pragma once

#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>

/* Older headers lack it. */
#define PERF_RECORD_CALLCHAIN_DEFERRED 22

/* Older headers lack it. */
#define PERF_CONTEXT_USER_DEFERRED ((uint64_t)-640)

struct records {
	__u64 size, data[8192];
};

/* The record after `record`, or the first; NULL where no whole one is left. */
static inline const struct perf_event_header *next_record(const struct records *records,
							  const struct perf_event_header *record)
{
	const char *at = record ? (const char *)record + record->size : (const char *)records->data;
	long left = (const char *)records->data + records->size - at;

	record = (const void *)at;
	return left >= 8 && record->size && record->size % 8 == 0 && record->size <= left ? record
											  : NULL;
}

static inline long count_records(const struct records *records, uint32_t type)
{
	long count = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		count += at->type == type;
	return count;
}

static inline const struct perf_event_header *find_record(const struct records *records,
							  uint32_t type, long nth)
{
	const struct perf_event_header *at = NULL;

	while ((at = next_record(records, at)) && (at->type != type || nth--))
		;
	return at;
}

static inline long record_field(const struct perf_event_header *record, size_t offset, size_t size)
{
	long value = 0;

	memcpy(&value, (const char *)record + offset, size);
	return value;
}

static inline long record_mode(const struct perf_event_header *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* The bytes that are left where the records stop making sense. */
static inline long unframed_bytes(const struct records *records)
{
	long left = (long)records->size;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		left -= at->size;
	return left;
}

/* What the LOST records add up to. */
static inline long count_lost(const struct records *records)
{
	unsigned long lost = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		if (at->type == PERF_RECORD_LOST && at->size >= 24)
			lost += (unsigned long)record_field(at, 16, 8);
	return (long)lost;
}

/* THROTTLE and UNTHROTTLE alternate, with at most the sample that caused it in between. */
static inline long misordered_throttles(const struct records *records)
{
	long misordered = 0, samples = 0;
	uint32_t last = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));) {
		if (at->type == PERF_RECORD_THROTTLE || at->type == PERF_RECORD_UNTHROTTLE) {
			misordered += at->type == last;
			last = at->type;
			samples = 0;
		} else if (at->type == PERF_RECORD_SAMPLE && last == PERF_RECORD_THROTTLE) {
			misordered += ++samples > 1;
		}
	}
	return misordered;
}

/* The cookie of a sample whose callchain is at `offset`; 0 if it has none. */
static inline long sample_cookie(const struct perf_event_header *record, int offset)
{
	const uint64_t *chain = (const uint64_t *)record + offset / 8;
	int words = record->type == PERF_RECORD_SAMPLE ? (record->size - offset) / 8 : 0;

	for (int i = 1; i + 1 < words && (uint64_t)i < chain[0] && chain[i] != PERF_CONTEXT_USER;
	     i++)
		if (chain[i] == PERF_CONTEXT_USER_DEFERRED)
			return (long)chain[i + 1];
	return 0;
}

static inline long count_cookies(const struct records *records, int offset)
{
	long count = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		count += sample_cookie(at, offset) != 0;
	return count;
}

/* The first deferred callchain with that cookie, or NULL. */
static inline const void *find_callchain(const struct records *records, long cookie)
{
	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		if (at->type == PERF_RECORD_CALLCHAIN_DEFERRED && at->size >= 16 &&
		    record_field(at, 8, 8) == cookie)
			return at;
	return NULL;
}

/* How many different cookies of samples no deferred callchain has. */
static inline long unanswered_cookies(const struct records *records, int offset)
{
	long count = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));) {
		const struct perf_event_header *first = next_record(records, NULL);
		long cookie = sample_cookie(at, offset);

		if (!cookie || find_callchain(records, cookie))
			continue;
		while (sample_cookie(first, offset) != cookie)
			first = next_record(records, first);
		count += first == at;
	}
	return count;
}

/* The deferred callchains that have the cookie of an earlier one. */
static inline long repeated_cookies(const struct records *records)
{
	long count = 0;

	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		if (at->type == PERF_RECORD_CALLCHAIN_DEFERRED && at->size >= 16)
			count += find_callchain(records, record_field(at, 8, 8)) != at;
	return count;
}
