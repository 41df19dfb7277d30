#include "executor/ways.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/file.h"
#include "executor/probe.h"
#include "program/fragments/bpf.h"
#include "program/fragments/machine.h"
#include "program/omission.h"

static int open_own(struct perf_event_attr attr)
{
	attr.size = ATTR_USUAL_SIZE;
	attr.exclude_kernel = 1;
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

/* Whether an event that writes to another's ring is refused a mapping, and with it that page. */
static bool keeps_page_unshared(void)
{
	size_t size = (size_t)getpagesize();
	AUTO_CLOSE int owner = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	AUTO_CLOSE int guest = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	void *page = mmap(NULL, size, PROT_READ, MAP_SHARED, owner, 0), *alias = MAP_FAILED;
	bool is_refused =
		ioctl(guest, PERF_EVENT_IOC_SET_OUTPUT, owner) == 0 &&
		(alias = mmap(NULL, size, PROT_READ, MAP_SHARED, guest, 0)) == MAP_FAILED &&
		errno == EBUSY;

	munmap(alias, size);
	munmap(page, size);
	return is_refused;
}

/* NULL if that fails. */
static struct perf_event_mmap_page *map_ring(int fd)
{
	void *ring =
		mmap(NULL, 2 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return ring == MAP_FAILED ? NULL : ring;
}

static void unmap_if_mapped(struct perf_event_mmap_page *ring)
{
	if (ring)
		unmap_ring(ring);
}

/* At the lowest rate a timer's first sample throttles it. Does its leader log that? */
static bool throttles_groups(void)
{
	struct perf_event_attr timer = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_TASK_CLOCK,
					 .sample_period = 100 * MICROSECOND };
	AUTO_CLOSE int leader = probe_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct perf_event_mmap_page *ring = map_ring(leader);
	static struct records drained;
	long throttles = 0, count = 0;

	AUTO_CLOSE int member = (int)syscall(SYS_perf_event_open, &timer, 0, -1, leader, 0);
	struct perf_event_mmap_page *own = map_ring(member);
	if (ring && own && set_sample_rate(1) == 0 &&
	    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0) {
		for (int spins = 0; spins < 1000 && !count; spins++) {
			spin(200);
			drain(own, &drained);
			count = count_records(&drained, PERF_RECORD_SAMPLE);
		}
		drain(ring, &drained);
		throttles = count_records(&drained, PERF_RECORD_THROTTLE);
	}
	unmap_if_mapped(own);
	unmap_if_mapped(ring);
	return throttles;
}

/*
 * perf_iterate_sb() takes a context's newest event first, but a hardware context before the
 * software one. Only the older event's COMM record has an ID, so the first record's size tells
 * whose it is.
 */
static bool has_one_context(void)
{
	AUTO_CLOSE int hardware =
		open_own((struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
						   .comm = 1,
						   .sample_id_all = 1,
						   .sample_type = PERF_SAMPLE_ID });
	AUTO_CLOSE int software = open_own((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .comm = 1 });
	struct perf_event_mmap_page *ring = map_ring(software);
	bool has = false;
	char name[16];

	if (ring && ioctl(hardware, PERF_EVENT_IOC_SET_OUTPUT, software) == 0 &&
	    prctl(PR_GET_NAME, name) == 0 && prctl(PR_SET_NAME, name) == 0)
		has = 2U * ((struct perf_event_header *)((char *)ring + getpagesize()))->size <
		      ring->data_head;
	unmap_if_mapped(ring);
	return has;
}

/* Whether __perf_event_overflow() returns as soon as the BPF program says no. */
static bool filter_stops_signals(void)
{
	int event = open_own((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
						       .config = PERF_COUNT_SW_PAGE_FAULTS,
						       .sample_period = 1 });
	volatile char *fresh = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigset_t sigio, before;

	sigemptyset(&sigio);
	sigaddset(&sigio, SIGIO);
	sigprocmask(SIG_BLOCK, &sigio, &before);

	bool is_ready =
		fresh != MAP_FAILED && attach_verdict(event, BPF_PROG_TYPE_PERF_EVENT, 0) == 0 &&
		fcntl(event, F_SETOWN, getpid()) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0;
	if (is_ready)
		*fresh = 1;

	/* The signal comes from an interrupt that the CPU sends to itself. */
	bool stops = is_ready &&
		     sigtimedwait(&sigio, NULL, &(struct timespec){ .tv_nsec = 20000000 }) < 0;
	close(event);
	sigtimedwait(&sigio, NULL, &(struct timespec){ 0 });
	sigprocmask(SIG_SETMASK, &before, NULL);
	munmap((void *)fresh, 1);
	return stops;
}

void ways_probe(struct features *features)
{
	bool is_old = may_have_old_ways(features);
	bool splits = is_old && offers(features, FEATURE_COUNTERS) && !has_one_context();
	bool signals = is_old && offers(features, FEATURE_BPF) && !filter_stops_signals();

	if (keeps_page_unshared())
		features->offered |= BIT(FEATURE_UNSHARED_PAGE);
	if (!omits(features, OMIT_SYSCTLS) && throttles_groups())
		features->offered |= BIT(FEATURE_GROUP_THROTTLE);
	snprintf(features->old_ways, sizeof(features->old_ways), "%s%s%s",
		 splits ? CONTEXT_PER_PMU : "", splits && signals ? " " : "",
		 signals  ? FILTERED_SIGNALS
		 : splits ? ""
			  : "none");
}
