/* How to drive kernel/test-pmu.c. */
#pragma once

#include <sys/ioctl.h>

#include "program/fragments/machine.h"

/* The config of a raw event that counts them. */
#define PULSES_CONFIG 0x70756c7365

#define AUX_PACKET_SIZE 64

/* Each pulse says that it is at the address which this returns. */
static inline long pulse_times(long times, long offset)
{
	int pmu = open("/proc/test_pmu", O_RDONLY);

	for (progress = 1; progress <= times; progress++)
		ioctl(pmu, _IO('$', 0), (long)traced_call + offset);
	close(pmu);
	return (long)traced_call + offset;
}

/* Unregisters the PMUs, and registers them anew. */
static inline int replug_pmu(void)
{
	int pmu = open("/proc/test_pmu", O_RDONLY), result = ioctl(pmu, _IO('$', 1));

	close(pmu);
	return result;
}

/* Lets only the pulses with that offset pass. */
static inline int filter_pulses(int event, long offset)
{
	char filter[64];

	snprintf(filter, sizeof(filter), "filter %#lx/1@/proc/self/exe",
		 code_offset(traced_call) + (unsigned long)offset);
	return ioctl(event, PERF_EVENT_IOC_SET_FILTER, filter);
}

/* At a fixed distance from its ring, so that one pointer leads to both. */
static inline long *aux_area(struct perf_event_mmap_page *ring)
{
	return (long *)((char *)ring - (1L << 33));
}

static inline int map_aux(int event, struct perf_event_mmap_page *ring, long pages, int protection)
{
	__u64 size_before = ring->aux_size;

	ring->aux_offset = ring->data_offset + ring->data_size;
	ring->aux_size = (__u64)pages * (__u64)getpagesize();
	if (mmap(aux_area(ring), ring->aux_size, protection, MAP_SHARED | MAP_FIXED_NOREPLACE,
		 event, (off_t)ring->aux_offset) != MAP_FAILED)
		return 0;
	ring->aux_size = size_before;
	return -1;
}

static inline void unmap_aux(struct perf_event_mmap_page *ring)
{
	munmap(aux_area(ring), ring->aux_size);
}

struct aux_data {
	long bytes, last;
};

/* Takes the new bytes out, and shows their last word. */
static inline struct aux_data drain_aux(struct perf_event_mmap_page *ring)
{
	__u64 head = __atomic_load_n(&ring->aux_head, __ATOMIC_ACQUIRE);
	struct aux_data data = { (long)(head - ring->aux_tail),
				 aux_area(ring)[(head - 8) % ring->aux_size / 8] };

	__atomic_store_n(&ring->aux_tail, head, __ATOMIC_RELEASE);
	return data;
}
