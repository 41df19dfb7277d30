#include "executor/counters.h"

#include <glob.h>
#include <sched.h>

#include "base/clock.h"
#include "program/fragments/counters.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"
#include "program/omission.h"

enum {
	MOST_COUNTERS = 32
};

/* Nobody else holds a counter, so whatever group is accepted also runs. */
static bool is_pmu_ours;

static int open_counter(const union event_attr *encoding, int cpu, int leader)
{
	union event_attr attr = *encoding;

	attr.is.size = ATTR_USUAL_SIZE;
	attr.is.pinned = attr.is.exclusive = 0;
	attr.is.exclude_kernel = 1; /* so that an ordinary user can measure too */
	attr.is.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return (int)syscall(SYS_perf_event_open, &attr, 0, cpu, leader, 0);
}

static bool never_waited(int fd)
{
	struct reading seen;

	return read(fd, &seen, sizeof(seen)) == sizeof(seen) && seen.running == seen.enabled;
}

static void close_all(const int *fds, unsigned count)
{
	while (count--)
		close(fds[count]);
}

/* With one too many, some event waits at any moment: not always the newest. */
static unsigned most_at_once(const union event_attr *attr)
{
	int fds[MOST_COUNTERS];
	unsigned count = 0;
	bool all_run = true;

	while (all_run && count < MOST_COUNTERS && (fds[count] = open_counter(attr, -1, -1)) >= 0)
		all_run = never_waited(fds[count++]);

	unsigned running = count - !all_run;
	for (unsigned i = 0; i < count; i++)
		if (!never_waited(fds[i]))
			running = MIN(running, count - 1);
	close_all(fds, count);
	return running;
}

/* On the other CPU, if there is one: scheduling the group would only take time. */
static unsigned largest_group(const union event_attr *attr)
{
	int fds[MOST_COUNTERS], cpu = sysconf(_SC_NPROCESSORS_CONF) > 1 ? !sched_getcpu() : -1;
	unsigned count = 0;

	while (count < MOST_COUNTERS &&
	       (fds[count] = open_counter(attr, cpu, count ? fds[0] : -1)) >= 0)
		count++;
	close_all(fds, count);
	return count;
}

/* The lower result of the CPUs that an actor can be on. */
static unsigned least_on_any_cpu(unsigned (*measure)(const union event_attr *),
				 const union event_attr *attr)
{
	unsigned least = MOST_COUNTERS;
	cpu_set_t before;

	sched_getaffinity(0, sizeof(before), &before);
	for (int cpu = 0; cpu < 2; cpu++) {
		unsigned result = move_to_cpu(cpu) ? least : measure(attr);

		least = MIN(least, result);
	}
	sched_setaffinity(0, sizeof(before), &before);
	return least;
}

static unsigned counts_anything(const union event_attr *attr)
{
	int fd = open_counter(attr, -1, -1);
	struct reading seen = { 0 };
	bool counts = read(fd, &seen, sizeof(seen)) > 0 && (seen.count || !seen.running);

	close(fd);
	return counts;
}

bool counters_work(void)
{
	return least_on_any_cpu(counts_anything, &features_assumed().catalog->attr);
}

void counters_measure(struct catalog *entry)
{
	entry->limit = largest_group(&entry->attr);
	entry->fits = entry->limit && !is_pmu_ours ? least_on_any_cpu(most_at_once, &entry->attr)
						   : entry->limit;

	/* A kernel that refuses no group says nothing about the PMU. */
	if (entry->limit == MOST_COUNTERS)
		entry->limit = entry->fits;
}

static bool offers_user_reads(union event_attr attr, const struct features *features)
{
	attr.is.config1 = is_arm64(features) ? USER_ACCESS_BIT : 0;

	int fd = open_counter(&attr, -1, -1);
	struct perf_event_mmap_page *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	bool is_offered =
		page != MAP_FAILED && page->cap_user_rdpmc && page->cap_user_time && page->index;

	if (page != MAP_FAILED)
		munmap(page, 1);
	close(fd);
	return is_offered;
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

void counters_probe(struct features *features)
{
	struct catalog cycles = *features_assumed().catalog;

	counters_measure(&cycles);
	features->counters = cycles.fits;
	if (!cycles.fits)
		return;
	is_pmu_ours = !is_host(features) && cycles.fits == largest_group(&cycles.attr);
	features->offered |= BIT(FEATURE_COUNTERS);
	if (offers_user_reads(cycles.attr, features))
		features->offered |= BIT(FEATURE_USER_READS);
	if (rotates_every_tick())
		features->offered |= BIT(FEATURE_ROTATION);
}
