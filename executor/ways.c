#include "executor/ways.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include "program/attr.h"
#include "program/fragments/bpf.h"
#include "program/fragments/machine.h"

static int open_own(struct perf_event_attr attr)
{
	attr.size = ATTR_USUAL_SIZE;
	attr.exclude_kernel = 1;
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

/*
 * perf_iterate_sb() takes a context's newest event first, but a hardware context before the
 * software one. Only the older event's COMM record has an ID, so the first record's size tells
 * whose it is.
 */
static bool has_one_context(void)
{
	int hardware = open_own((struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
							  .comm = 1,
							  .sample_id_all = 1,
							  .sample_type = PERF_SAMPLE_ID });
	int software = open_own((struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .comm = 1 });
	size_t page = (size_t)getpagesize();
	struct perf_event_mmap_page *ring =
		mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, software, 0);
	bool has = false;
	char name[16];

	if (ring != MAP_FAILED && ioctl(hardware, PERF_EVENT_IOC_SET_OUTPUT, software) == 0 &&
	    prctl(PR_GET_NAME, name) == 0 && prctl(PR_SET_NAME, name) == 0)
		has = 2U * ((struct perf_event_header *)((char *)ring + page))->size <
		      ring->data_head;
	munmap(ring, 2 * page);
	close(software);
	close(hardware);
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

	snprintf(features->old_ways, sizeof(features->old_ways), "%s%s%s",
		 splits ? CONTEXT_PER_PMU : "", splits && signals ? " " : "",
		 signals  ? FILTERED_SIGNALS
		 : splits ? ""
			  : "none");
}
