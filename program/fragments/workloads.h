#pragma once

#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static __thread volatile long progress; /* of the workload that is running */

static inline long write_times(volatile long *variable, long times)
{
	for (progress = 1; progress <= times; progress++) {
#ifdef __aarch64__ /* a hit counts before the store, and again if a signal handler delays that */
		sigset_t all, before;

		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, &before);
		variable[0] = 1;
		sigprocmask(SIG_SETMASK, &before, NULL);
#else
		variable[0] = 1;
		variable[8] = 0; /* unwatched: QEMU forgets a hit only at a write nearby */
#endif
	}
	return (long)variable;
}

/* One page fault for each page. Returns the first one's address. */
static inline long touch_pages(long pages)
{
	size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	for (progress = 1; progress <= pages; progress++)
		((volatile char *)memory)[(size_t)(progress - 1) * page] = 1;
	munmap(memory, size);
	return (long)memory;
}

/* A function for a uprobe, around a system call for a tracepoint or a kprobe. */
static inline void traced_call(pid_t argument)
{
	getpgid(argument);
	__asm__ volatile("");
}

static inline void call_times(long times, pid_t argument)
{
	void (*volatile function)(pid_t) = traced_call;

	for (progress = 1; progress <= times; progress++)
		function(argument);
}

/* The kernel adds one while a uprobe is on marked_call(), as for a USDT marker. */
static volatile short semaphore = 1;

static inline void marked_call(pid_t argument)
{
	void (*volatile function)(pid_t) = traced_call;

	function(argument);
}

static inline void call_marked_times(long times, pid_t argument)
{
	void (*volatile functions[])(pid_t) = { traced_call, marked_call };

	for (progress = 1; progress <= times; progress++)
		functions[semaphore > 1](argument);
}

static inline long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline long context_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Keeps the CPU busy. Returns how long this thread provably ran, in slices with no switch. */
static inline long spin(long microseconds)
{
	long ran = 0, slice = microseconds < 1000 ? microseconds : 1000, took;

	for (; microseconds > 0; microseconds -= slice) {
		long switches = context_switches(), start = now(CLOCK_MONOTONIC);

		while ((took = now(CLOCK_MONOTONIC) - start) < slice * 1000)
			;
		ran += context_switches() == switches ? took : 0;
	}
	return ran;
}

/* Sleeps, and is woken, at least once. A short sleep may be over before it begins. */
static inline void nap(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	for (useconds_t us = 20; usleep(us), !getrusage(RUSAGE_THREAD, &after); us *= 2)
		if (after.ru_nvcsw != before.ru_nvcsw)
			return;
}

static inline long map_code(void)
{
	void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(code, 1);
	return (long)code;
}

/* Faults in all of this process's memory, so that only touch_pages() causes page faults. */
static inline void prefault(void)
{
	mallopt(M_ARENA_MAX, 1); /* a heap for each thread would pass RLIMIT_MEMLOCK */
	mlockall(MCL_CURRENT);
	now(CLOCK_MONOTONIC);
#ifdef __aarch64__ /* before ARMv8.1, marking a page as used or as dirty takes a fault too */
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512], mode[5], name[20], *start, *end;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%p-%p %4s %*s %*s %*s %19s", (void **)&start, (void **)&end, mode,
			   name) < 4 ||
		    (*name != '/' && !strstr(name, "bpf-map")))
			continue; /* anonymous memory is ready, and a ring must be left alone */
		for (; end > start && strncmp(mode, "r-", 2) == 0; end -= getpagesize())
			(void)*(volatile char *)(end - 1);
		for (; end > start && strcmp(mode, "rw-s") == 0; end -= getpagesize())
			__atomic_fetch_add((volatile char *)end - 1, 0, __ATOMIC_RELAXED);
	}
	if (maps)
		fclose(maps);
#endif
}
