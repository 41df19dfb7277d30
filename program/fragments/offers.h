/* The probes that a reproducer needs as well, since it may meet any kernel. */
#pragma once

#include "program/fragments/channels.h"
#include "program/fragments/machine.h"

/* A kernel that cannot unwind this architecture's user space takes the flag, and ignores it. */
static inline int defers_callchains(void)
{
	union {
		struct perf_event_attr attr;
		uint64_t word[6];
	} request = { .attr = { .type = PERF_TYPE_SOFTWARE,
				.config = PERF_COUNT_SW_PAGE_FAULTS,
				.sample_period = 1,
				.sample_type = PERF_SAMPLE_CALLCHAIN,
				.exclude_kernel = 1,
				.exclude_callchain_kernel = 1 } };
	long cookie = 0;

	request.word[5] |= 1UL << 38; /* defer_callchain */

	int fd = (int)syscall(SYS_perf_event_open, &request, 0, -1, -1, 0);
	struct perf_event_mmap_page *ring =
		mmap(NULL, 2 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring != MAP_FAILED) {
		touch_pages(1);
		cookie = sample_cookie((void *)((char *)ring + ring->data_offset), 8);
		unmap_ring(ring);
	}
	close(fd);
	return cookie != 0;
}

static inline int has_fdinfo(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct fdinfo info = read_fdinfo(fd);

	close(fd);
	return info.type != -1;
}
