#pragma once

#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "program/fragments/records.h"

struct reading {
	long count, enabled, running;
};

/* A consistent copy of the user page. */
static inline struct reading read_user_page(const volatile struct perf_event_mmap_page *page)
{
	struct reading reading;
	uint32_t lock;

	do {
		lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		reading.count = page->offset;
		reading.enabled = (long)page->time_enabled;
		reading.running = (long)page->time_running;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (lock % 2 || page->lock != lock);
	return reading;
}

/* Takes the new records out of a ring. */
static inline void drain(struct perf_event_mmap_page *ring, struct records *out)
{
	const __u64 *data = (__u64 *)ring + ring->data_offset / 8;
	__u64 at = ring->data_tail, head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

	for (out->size = 0; at < head && out->size < sizeof(out->data); at += 8, out->size += 8)
		out->data[out->size / 8] = data[at % ring->data_size / 8];
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

/* Copies all that a read-only or backward ring holds. Backward, the newest record comes first. */
static inline void snapshot(const struct perf_event_mmap_page *ring, struct records *out)
{
	const uint64_t *data = (const uint64_t *)ring + ring->data_offset / 8;
	int64_t head = (int64_t)__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	uint64_t at = head < 0 ? (uint64_t)head : 0, written = (uint64_t)(head < 0 ? -head : head);
	uint64_t room = ring->data_size < sizeof(out->data) ? ring->data_size : sizeof(out->data);

	for (out->size = 0; out->size < written && out->size < room; at += 8, out->size += 8)
		out->data[out->size / 8] = data[at % ring->data_size / 8];

	/* If the kernel has lapped the copy, say that the ring was full. */
	head = (int64_t)__atomic_load_n(&ring->data_head, __ATOMIC_SEQ_CST);
	if ((uint64_t)(head < 0 ? -head : head) > room - room / 8)
		for (; out->size < room; out->size += 8)
			out->data[out->size / 8] = 0;
}

static inline void unmap_ring(struct perf_event_mmap_page *ring)
{
	munmap(ring, ring->data_offset + ring->data_size);
}

struct abuse {
	long split, written;
};

/* Moves a ring away and back. Then tries to split it, and to write to data that it has read. */
static inline struct abuse remap_ring(struct perf_event_mmap_page *ring)
{
	size_t size = ring->data_offset + ring->data_size;
	char *away = (char *)ring - (1L << 32), *data = (char *)ring + ring->data_offset;
	struct abuse worked = { 0 };

	if (mremap(ring, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, away) == away)
		mremap(away, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, ring);
	if (!ring->data_size)
		return worked;
	worked.split = madvise(ring, ring->data_offset, MADV_RANDOM) == 0;
	madvise(ring, size, MADV_NORMAL);
	(void)*(volatile char *)data;
	worked.written = syscall(SYS_clock_gettime, CLOCK_MONOTONIC, data) == 0;
	return worked;
}

static inline long poll_now(int fd, short events)
{
	struct pollfd request = { .fd = fd, .events = events };

	while (poll(&request, 1, 0) < 0)
		;
	return request.revents;
}
