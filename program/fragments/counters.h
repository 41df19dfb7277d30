#pragma once

#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "program/fragments/channels.h"
#include "program/fragments/workloads.h"

/* How many such events run at once. Under KVM, cycles may seem to run and yet not count. */
static inline int counters_at_once(struct perf_event_attr attr)
{
	int fds[32], opened = 0, waits = 0, is_cycles = !attr.type && !attr.config;
	long seen[3]; /* count, enabled, running */

	attr.exclude_kernel = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	while (!waits && opened < 32 &&
	       (fds[opened] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)) >= 0)
		for (int i = opened++; i >= 0; i--)
			waits |= read(fds[i], seen, sizeof(seen)) <= 0 || seen[2] < seen[1] ||
				 (is_cycles && !seen[0]);
	for (int i = 0; i < opened; i++)
		close(fds[i]);
	return opened - waits;
}

static inline uint64_t hardware_counter(uint32_t index)
{
	uint64_t low, high = 0;

#ifdef __x86_64__
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
#else
	if (index == 31)
		__asm__ volatile("mrs %0, pmccntr_el0" : "=r"(low));
	else
		__asm__ volatile("msr pmselr_el0, %1; isb; mrs %0, pmxevcntr_el0"
				 : "=r"(low)
				 : "r"((uint64_t)index));
#endif
	return high << 32 | low;
}

/* The time since the page was written, as <linux/perf_event.h> says to scale it. */
static inline long age_of_page(const volatile struct perf_event_mmap_page *page)
{
	uint64_t cycles;

#ifdef __x86_64__
	cycles = __builtin_ia32_rdtsc();
#else
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(cycles));
#endif
	if (page->cap_user_time_short)
		cycles = page->time_cycles + ((cycles - page->time_cycles) & page->time_mask);
	return (long)(page->time_offset +
		      (uint64_t)((__uint128_t)cycles * page->time_mult >> page->time_shift));
}

/* The user page, brought up to date without a system call. */
static inline struct reading read_counter(const volatile struct perf_event_mmap_page *page)
{
	struct reading reading;
	uint32_t lock;

	do {
		lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);

		long age = page->cap_user_time ? age_of_page(page) : 0;
		uint32_t index = page->cap_user_rdpmc ? page->index : 0;
		int spare = 64 - page->pmc_width;

		reading.count = page->offset;
		reading.enabled = (long)page->time_enabled + age;
		reading.running = (long)page->time_running + (index ? age : 0);
		if (index)
			reading.count += (long)(hardware_counter(index - 1) << spare) >> spare;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (lock % 2 || page->lock != lock);
	return reading;
}

/*
 * Keeps the CPU busy for so many ticks. Timers fire in order, so the one that rotates events has
 * run in each. Returns the number in which this thread was not switched out.
 */
static inline long spin_through_ticks(long wanted)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	struct itimerspec tick = { 0 };
	long whole = 0, expired;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick.it_value);
	for (long tries = 0; timer >= 0 && whole < wanted && tries < 3 * wanted; tries++) {
		long switches = context_switches();

		timerfd_settime(timer, 0, &tick, NULL);
		while (read(timer, &expired, sizeof(expired)) < 0)
			;
		whole += context_switches() == switches;
	}
	close(timer);
	return whole;
}
