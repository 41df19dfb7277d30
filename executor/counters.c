#include "executor/counters.h"

#include <glob.h>
#include <poll.h>
#include <sched.h>

#include "base/clock.h"
#include "base/file.h"
#include "program/fragments/counters.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"
#include "program/fragments/test_pmu.h"
#include "program/omission.h"

enum {
	MOST_COUNTERS = 32
};

/* Nobody else holds a counter, so whatever group is accepted also runs. */
static bool is_pmu_ours;
static unsigned cycles_limit;

static int open_counter(const union event_attr *encoding, int cpu, int leader)
{
	union event_attr attr = *encoding;

	attr.is.size = ATTR_USUAL_SIZE;
	attr.is.pinned = attr.is.exclusive = 0;
	attr.is.exclude_kernel = 1; /* so that an ordinary user can measure too */
	attr.is.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return (int)syscall(SYS_perf_event_open, &attr, 0, cpu, leader, 0);
}

/* No privilege level is left out but the kernel's, so that cycles count. */
static unsigned most_at_once(const union event_attr *attr)
{
	return (unsigned)counters_at_once(
		(struct perf_event_attr){ .type = attr->is.type,
					  .size = sizeof(struct perf_event_attr),
					  .config = attr->is.config,
					  .config1 = attr->is.config1,
					  .config2 = attr->is.config2 });
}

/* On the other CPU, if there is one: scheduling the group would only take time. */
static unsigned largest_group(const union event_attr *attr)
{
	int fds[MOST_COUNTERS], cpu = sysconf(_SC_NPROCESSORS_CONF) > 1 ? !sched_getcpu() : -1;
	unsigned count = 0;

	while (count < MOST_COUNTERS &&
	       (fds[count] = open_counter(attr, cpu, count ? fds[0] : -1)) >= 0)
		count++;
	for (unsigned i = count; i--;)
		close(fds[i]);
	return count;
}

/* The lower result of the CPUs that an actor can be on. */
static unsigned least_on_any_cpu(unsigned (*measure)(const union event_attr *),
				 const union event_attr *attr)
{
	unsigned least = MOST_COUNTERS;
	cpu_set_t before;

	sched_getaffinity(0, sizeof(before), &before);
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		unsigned result = move_to_cpu(cpu) ? least : measure(attr);

		least = MIN(least, result);
	}
	sched_setaffinity(0, sizeof(before), &before);
	return least;
}

static unsigned counts_anything(const union event_attr *attr)
{
	AUTO_CLOSE int fd = open_counter(attr, -1, -1);
	struct reading seen = { 0 };

	if (attr->is.config == PULSES_CONFIG)
		pulse_times(1, 0);
	return read(fd, &seen, sizeof(seen)) > 0 && (seen.count || !seen.running);
}

bool counters_take_pulses(void)
{
	return pmu_type("test_aux") >= 0 && pmu_type("cpu") >= 0 &&
	       !folder_exists("/sys/bus/event_source/devices/cpu/format");
}

/* The test PMU's cycles run on while it is disabled. */
bool counters_work(void)
{
	union event_attr pulses = { .is = { .type = PERF_TYPE_RAW, .config = PULSES_CONFIG } };

	return least_on_any_cpu(counts_anything, counters_take_pulses()
							 ? &pulses
							 : &features_assumed().catalog->attr);
}

/*
 * An event of the CPU may be waiting, and hold no counter. A new one stands behind it in the
 * queue, so an exclusive one runs from its first moment only if there is none.
 */
static unsigned most_unless_one_waits(const union event_attr *attr)
{
	union event_attr last = *attr;
	struct reading seen = { 0 };

	last.is.size = ATTR_USUAL_SIZE;
	last.is.exclusive = 1;
	last.is.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

	int fd = (int)syscall(SYS_perf_event_open, &last, -1, sched_getcpu(), -1, 0);
	bool has_waited = read(fd, &seen, sizeof(seen)) > 0 && seen.running < seen.enabled;
	close(fd);
	return has_waited ? 0 : most_at_once(attr);
}

bool counters_are_free(unsigned count)
{
	return least_on_any_cpu(most_unless_one_waits, &features_assumed().catalog->attr) >= count;
}

void counters_measure(struct catalog *entry)
{
	entry->limit = largest_group(&entry->attr);
	entry->fits = entry->limit && !is_pmu_ours ? least_on_any_cpu(most_at_once, &entry->attr)
						   : entry->limit;

#ifdef __aarch64__
	/* A fixed counter may be withheld from an event that wants user access. */
	if (cycles_limit && entry->limit >= cycles_limit) {
		union event_attr readable = entry->attr;

		readable.is.config1 |= USER_ACCESS_BIT;
		entry->fits = MIN(entry->fits, largest_group(&readable) ?: entry->fits);
	}
#endif

	/* A kernel that refuses no group says nothing about the PMU. */
	if (entry->limit == MOST_COUNTERS)
		entry->limit = entry->fits;
}

/* Bits of enum feature. */
static uint64_t user_access(union event_attr attr)
{
	attr.is.config1 = USER_ACCESS_BIT;

	AUTO_CLOSE int fd = open_counter(&attr, -1, -1);
	struct perf_event_mmap_page *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	uint64_t offered = 0;

	if (page != MAP_FAILED && page->cap_user_rdpmc && page->index)
		offered = BIT(FEATURE_USER_READS) |
			  (page->cap_user_time ? BIT(FEATURE_USER_TIME) : 0);
	if (page != MAP_FAILED)
		munmap(page, 1);
	return offered;
}

/* Whether every PMU rotates its events at least once a tick, as it does unless told otherwise. */
static bool rotates_every_tick(void)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	bool rotates = timer >= 0 && close(timer) == 0;
	struct timespec tick;
	glob_t paths;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	if (glob("/sys/bus/event_source/devices/*/perf_event_mux_interval_ms", 0, NULL, &paths))
		return false;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		rotates &= read_number(paths.gl_pathv[i], "") * (long)MILLISECOND <= tick.tv_nsec;
	globfree(&paths);
	return rotates;
}

/* QEMU's PMU now and then zeroes its counters. It is the one that cannot count instructions. */
static bool is_real(void)
{
	union event_attr instructions = { .is.config = PERF_COUNT_HW_INSTRUCTIONS };
	int fd = open_counter(&instructions, -1, -1);

	return fd >= 0 && close(fd) == 0;
}

/* Of two pinned events that each want the PMU alone, the second goes into the error state. */
static bool polls_error(union event_attr attr)
{
	struct pollfd events[2] = { 0 };

	attr.is.size = ATTR_USUAL_SIZE;
	attr.is.pinned = attr.is.exclusive = attr.is.exclude_kernel = 1;
	for_each_in_array(event, events)
		event->fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	poll(events, ARRAY_SIZE(events), 0);
	for_each_in_array(event, events)
		close(event->fd);
	return (events[0].revents | events[1].revents) & POLLERR;
}

void counters_probe(struct features *features)
{
	struct catalog cycles = *features_assumed().catalog;

	counters_measure(&cycles);
	features->counters = cycles.fits;
	if (!cycles.fits)
		return;
	cycles_limit = largest_group(&cycles.attr);
	is_pmu_ours = !is_host(features) && cycles.fits == cycles_limit;
	features->offered |= BIT(FEATURE_COUNTERS) | user_access(cycles.attr);
	if (is_real())
		features->offered |= BIT(FEATURE_STEADY_COUNTERS);
	if (polls_error(cycles.attr))
		features->offered |= BIT(FEATURE_POLL_ERROR);
	if (rotates_every_tick())
		features->offered |= BIT(FEATURE_ROTATION);
}
