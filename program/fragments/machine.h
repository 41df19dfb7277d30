#pragma once

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/io_uring.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "program/fragments/workloads.h"

/* The number that a file holds, or -1. */
static inline long number_in(const char *path)
{
	char text[32] = "";
	int fd = open(path, O_RDONLY);

	return fd < 0 || read(fd, text, 31) <= 0 || close(fd) ? -1 : strtol(text, NULL, 10);
}

/* The number that follows `label` in a file, or -1. */
static inline long read_number(const char *path, const char *label)
{
	char text[2048] = "", *at;
	int fd = open(path, O_RDONLY);
	long size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (fd >= 0)
		close(fd);
	at = size > 0 ? strstr(text, label) : NULL;
	return at ? (long)strtoul(at + strlen(label), NULL, 10) : -1;
}

struct fdinfo {
	long type, pmu, config, config1, config2, config3, config4;
};

/* The number on a line of fdinfo, or -1. */
static inline long fdinfo_line(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? (long)strtoul(at + strlen(label), NULL, 0) : -1;
}

static inline struct fdinfo read_fdinfo(int event)
{
	char path[48], text[1024] = "";

	snprintf(path, sizeof(path), "/proc/thread-self/fdinfo/%d", event);

	int fd = open(path, O_RDONLY);
	if (fd >= 0 && read(fd, text, sizeof(text) - 1) < 0)
		text[0] = 0;
	if (fd >= 0)
		close(fd);
	return (struct fdinfo){ fdinfo_line(text, "\nperf_event_attr.type:"),
				fdinfo_line(text, "\npmu_type:"),
				fdinfo_line(text, "\nperf_event_attr.config:"),
				fdinfo_line(text, "\nperf_event_attr.config1:"),
				fdinfo_line(text, "\nperf_event_attr.config2:"),
				fdinfo_line(text, "\nperf_event_attr.config3:"),
				fdinfo_line(text, "\nperf_event_attr.config4:") };
}

static inline int write_number(const char *path, long number)
{
	char text[24];
	int fd = open(path, O_WRONLY), length = snprintf(text, sizeof(text), "%ld", number);
	long written = fd < 0 ? -1 : write(fd, text, (size_t)length);

	if (fd >= 0)
		close(fd);
	return written < 0 ? -1 : 0;
}

static inline long tracepoint_id(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return read_number(path, "");
}

static inline long pmu_type(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	return read_number(path, "");
}

static inline const char *traced_kernel_function(void)
{
#ifdef __x86_64__
	return "__x64_sys_getpgid";
#else
	return "__arm64_sys_getpgid";
#endif
}

static inline unsigned long code_offset(void (*function)(pid_t))
{
	return (unsigned long)function -
	       (getauxval(AT_PHDR) & -4096UL); /* the image's first page */
}

static inline int tell_uprobe_events(const char *line)
{
	int fd = open("/sys/kernel/tracing/uprobe_events", O_WRONLY | O_APPEND);
	long written = fd < 0 ? -1 : write(fd, line, strlen(line));

	return (fd >= 0 && close(fd)) || written < 0 ? -1 : 0;
}

static inline int add_uprobe(const char *event, unsigned long is_return, unsigned long offset)
{
	char line[96];

	snprintf(line, sizeof(line), "%c:%s /proc/self/exe:%#lx\n", is_return ? 'r' : 'p', event,
		 offset);
	return tell_uprobe_events(line);
}

static inline void never_called(pid_t argument)
{
	_exit(argument);
}

/* Opens a probe event of tracefs, as `perf probe` makes, and then appends the uprobe to it. */
static inline long open_appended(struct perf_event_attr *attr, long pid, long cpu, long group,
				 long flags)
{
	struct perf_event_attr given = *attr;
	char event[48];

	snprintf(event, sizeof(event), "perfidy/p%d_%ld", gettid(), now(CLOCK_MONOTONIC));
	if (add_uprobe(event, given.config & 1, code_offset(never_called)))
		return -1;
	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = (uint64_t)tracepoint_id(event);

	long fd = syscall(SYS_perf_event_open, attr, pid, cpu, group, flags);
	*attr = given;
	if (fd < 0 || add_uprobe(event, given.config & 1, given.probe_offset) == 0)
		return fd;
	close((int)fd);
	return -1;
}

/* Data is further into the image than into the file. */
static inline uint64_t semaphore_offset(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)(getauxval(AT_PHDR) & -4096UL);
	const Elf64_Phdr *data = (const Elf64_Phdr *)getauxval(AT_PHDR);

	while (data->p_type != PT_LOAD || !(data->p_flags & PF_W))
		data++;
	return (uint64_t)&semaphore - (image->e_type == ET_DYN ? (uint64_t)image : 0) -
	       data->p_vaddr + data->p_offset;
}

/* Moves the whole process. */
static inline int join_cgroup(int cgroup)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/cgroup.procs", cgroup);
	return write_number(path, 0);
}

static inline int set_paranoid(long level)
{
	return write_number("/proc/sys/kernel/perf_event_paranoid", level);
}

/* The kernel takes a new rate only while it may lower the rate by itself, and sometimes it does. */
static inline int set_sample_rate(long rate)
{
	const char *path = "/proc/sys/kernel/perf_event_max_sample_rate";

	for (int tries = 0; tries < 100; tries++) {
		if (write_number("/proc/sys/kernel/perf_cpu_time_max_percent", 25))
			return -1;

		int failed = write_number(path, rate);
		if (write_number("/proc/sys/kernel/perf_cpu_time_max_percent", 0) || failed)
			return -1;
		if (number_in(path) == rate)
			return 0;
	}
	return -1;
}

static inline int set_second_cpu_online(long online)
{
	return write_number("/sys/devices/system/cpu/cpu1/online", online);
}

/* Has this thread's n-th allocation from now on fail; with 0, none. */
static inline int fail_nth(long n)
{
	static int is_prepared;

	if (!is_prepared++) {
		write_number("/sys/kernel/debug/failslab/ignore-gfp-wait", 0);
		write_number("/sys/kernel/debug/failslab/verbose", 0);
		write_number("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", 0);
		write_number("/sys/kernel/debug/fail_page_alloc/min-order", 0);
		write_number("/sys/kernel/debug/fail_page_alloc/verbose", 0);
	}
	/* The first try may itself meet the failure that an earlier call asked for. */
	for (int tries = 0; tries < 2; tries++)
		if (write_number("/proc/thread-self/fail-nth", n) == 0)
			return 0;
	return -1;
}

/* How many more breakpoints fit on a CPU, or with -1 in this task. */
static inline long free_breakpoint_slots(int cpu)
{
	static long unused;
	struct perf_event_attr attr = { .type = PERF_TYPE_BREAKPOINT, .size = sizeof(attr) };
	int fds[32], count = 0;

	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (unsigned long)&unused;
	attr.bp_len = HW_BREAKPOINT_LEN_8;
	attr.disabled = attr.exclude_kernel = 1;
	while (count < 32 && (fds[count] = (int)syscall(SYS_perf_event_open, &attr, -(cpu >= 0),
							cpu, -1, 0)) >= 0)
		count++;
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return count;
}

static inline long all_free_breakpoint_slots(void)
{
	return free_breakpoint_slots(-1) + free_breakpoint_slots(0) + free_breakpoint_slots(1);
}

/* A worker interrupts the ring's task a little later. Wait for that, or it hits another call. */
static inline void close_io_uring(int ring)
{
	int cause = errno, idle = epoll_create1(0);
	sigset_t all;

	sigfillset(&all);
	close(ring);
	epoll_pwait(idle, &(struct epoll_event){ 0 }, 1, 500, &all);
	close(idle);
	errno = cause;
}

/* Has io_uring lock a page, at its user's expense. An earlier call's ring is refunded late. */
static inline int pin_page(void)
{
	static char byte;
	long ring = -1, result = -1;

	for (int tries = 0; tries < 25; tries++, usleep(10000)) {
		if (ring < 0)
			ring = syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 });
		if (ring >= 0)
			result = syscall(SYS_io_uring_register, ring, IORING_REGISTER_BUFFERS,
					 &(struct iovec){ &byte, 1 }, 1);
		if (result == 0 || errno != ENOMEM)
			break;
	}
	if (result == 0)
		syscall(SYS_io_uring_register, ring, IORING_UNREGISTER_BUFFERS, NULL, 0);
	if (ring >= 0)
		close_io_uring((int)ring);
	return (int)result;
}

struct resources {
	long free_slots, pinned_kb;
};

static inline struct resources measure_resources(void)
{
	return (struct resources){ all_free_breakpoint_slots(),
				   read_number("/proc/self/status", "VmPin:") };
}
