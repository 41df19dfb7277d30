/*
 * races N: looks for the wrong result of kernel/races/race-N.fault for ten seconds, and exits with
 * 1 if it saw one, or 0 if not. A kernel's warning counts, and so does a call that does not return.
 * Run it only in a fresh guest whose CPUs are truly parallel:
 *
 *     cc -D_GNU_SOURCE -O2 -static -pthread bench/races.c -o races
 *     perfidy exec --fault race-01 ./races 1
 *
 * Each test runs in two threads: side 0 on CPU 0, and side 1 on CPU 1.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define ATTR(...) (&(struct perf_event_attr){ .size = sizeof(struct perf_event_attr), __VA_ARGS__ })
#define SOFTWARE(name, ...)                                                                        \
	ATTR(.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name, __VA_ARGS__)
#define PULSES(...) ATTR(.type = PERF_TYPE_RAW, .config = 0x70756c7365, __VA_ARGS__)
#define PULSE _IO('$', 0)
#define TAINT_WARN (1 << 9)
#define SECONDS 10

static atomic_long rounds;
static atomic_bool is_wrong;
static atomic_int tids[2], event, other, step;
static _Thread_local int side;
static int race;

static int must(long result)
{
	if (result < 0) {
		perror("races");
		_exit(2);
	}
	return (int)result;
}

static void expect(bool is_right)
{
	if (!is_right)
		is_wrong = true;
}

static int try_open(struct perf_event_attr *attr, int task, int cpu, int group)
{
	return (int)syscall(SYS_perf_event_open, attr, task, cpu, group, 0);
}

static int open_on(struct perf_event_attr *attr, int task)
{
	return must(try_open(attr, task, -1, -1));
}

static uint64_t read_word(int fd, int index)
{
	uint64_t words[4] = { 0 };

	must(read(fd, words, sizeof(words)));
	return words[index];
}

static long number_in(const char *path)
{
	char text[32] = "";
	int fd = must(open(path, O_RDONLY));

	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strtol(text, NULL, 10);
}

static void *map(int fd, size_t pages)
{
	return mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void dither(void)
{
	for (volatile long spins = random() % (1L << random() % 15); spins > 0; spins--)
		;
}

/* Waits for the other side, and leaves a little before or after it. */
static void meet(void)
{
	static atomic_long arrivals;
	long all = (arrivals++ | 1) + 1;

	while (arrivals < all)
		;
	dither();
}

/* A task that shares our memory and files, and that wait() can wait for. One at a time a side. */
static int spawn(int (*body)(void *))
{
	static _Alignas(16) char stacks[2][16 * PAGE];

	return must(clone(body, stacks[side] + sizeof(stacks[0]), CLONE_VM | CLONE_FILES | SIGCHLD,
			  NULL));
}

static int nothing(void *unused)
{
	return unused != NULL;
}

static int yield_until_step(void *unused)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (!step)
		sched_yield();
	return nothing(unused);
}

static void pin(int cpu)
{
	cpu_set_t cpus = { 0 };

	CPU_SET(cpu, &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static int cgroup(int parent, const char *name)
{
	mkdirat(parent, name, 0755);
	return must(openat(parent, name, O_RDONLY));
}

static int open_on_cgroup(int folder, int cpu)
{
	return must(syscall(SYS_perf_event_open, SOFTWARE(CPU_CLOCK), folder, cpu, -1,
			    PERF_FLAG_PID_CGROUP));
}

static void open_meets_swap(void)
{
	while (!side) {
		int child = atomic_exchange(&other, 0);

		if (!child)
			continue;
		dither();
		event = open_on(SOFTWARE(TASK_CLOCK), child);
		step = 1;
	}
	open_on(SOFTWARE(CPU_CLOCK, .inherit = 1), 0);
	for (;; rounds++) {
		step = 0;
		int child = spawn(yield_until_step);

		sched_yield();
		other = child;
		yield_until_step(NULL);
		waitpid(child, NULL, 0);
		uint64_t last = read_word(event, 0);

		expect(read_word(event, 0) == last);
		close(event);
	}
}

static void close_meets_cgroup_switch(void)
{
	int folder = cgroup(AT_FDCWD, side ? "/sys/fs/cgroup/a" : "/sys/fs/cgroup/b");

	if (side) {
		spawn(yield_until_step);
		must(write(must(openat(folder, "tasks", O_WRONLY)), "0", 1));
		yield_until_step(NULL);
	}
	open_on(SOFTWARE(CPU_CLOCK), 0);
	for (;; rounds++) {
		int fd = open_on_cgroup(folder, 1);

		dither();
		close(fd);
	}
}

static void expect_growth(uint64_t *last)
{
	uint64_t count = read_word(event, 1);

	expect(count >= *last);
	*last = count;
}

static void open_inherited(int count)
{
	while (count--)
		event = open_on(
			SOFTWARE(TASK_CLOCK, .inherit = 1, .read_format = PERF_FORMAT_GROUP), 0);
}

static void fork_meets_fork(void)
{
	for (uint64_t last = 0;; rounds++) {
		meet();
		waitpid(spawn(nothing), NULL, 0);
		expect_growth(&last);
	}
}

static void redirect_meets_mmap(void)
{
	if (!side) {
		event = open_on(SOFTWARE(DUMMY), 0);
		other = open_on(SOFTWARE(DUMMY), 0);
		map(other, 2);
	}
	meet();
	while (!side) {
		if (race == 8)
			ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, other);
		ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, -1L);
	}
	for (;; rounds++) {
		void *ring = map(event, 3);

		if (ring == MAP_FAILED)
			continue;
		expect(!ioctl(event, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
		void *again = map(event, 3);

		expect(again != MAP_FAILED);
		munmap(again, 3 * PAGE);
		munmap(ring, 3 * PAGE);
	}
}

static void filter_meets_switch(void)
{
	if (side) {
		int pmu = must(open("/proc/test_pmu", O_RDONLY));

		for (spawn(yield_until_step);; sched_yield())
			if (other)
				other = must(ioctl(pmu, PULSE, 0x2000));
	}
	int fd = open_on(ATTR(.type = number_in("/sys/bus/event_source/devices/test_aux/type")),
			 tids[1]);

	for (uint64_t pulses = 1;; pulses++, rounds++) {
		must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "filter 0x1000/0x100"));
		must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "filter 0x2000/0x100"));
		for (other = 1; other;)
			;
		expect(read_word(fd, 0) == pulses);
	}
}

/* Each depth is one chance in a boot, and memory grows with its square. */
static void deep_opens_meet(void)
{
	int folder = cgroup(AT_FDCWD, "/sys/fs/cgroup");

	for (int depth = 0; depth < 3000; depth++, rounds++) {
		int parent = folder;

		folder = cgroup(parent, "a");
		close(parent);
		meet();
		int fd = open_on_cgroup(folder, side);

		meet();
		close(fd);
	}
	for (;; rounds++)
		usleep(1000);
}

static void group_read_meets_exit(void)
{
	if (side) {
		open_inherited(1);
		/* Children lack this one, so their contexts are not swapped with ours. */
		open_on(SOFTWARE(DUMMY), 0);
	}
	meet();
	for (uint64_t last = 0; !side;)
		expect_growth(&last);
	for (;; rounds++)
		waitpid(spawn(nothing), NULL, 0);
}

static void prctl_meets_group_move(void)
{
	for (;; rounds++) {
		if (!side)
			event = open_on(SOFTWARE(CPU_CLOCK), tids[1]);
		meet();
		if (side)
			other = must(try_open(PULSES(), 0, -1, event));
		else
			prctl(PR_TASK_PERF_EVENTS_DISABLE);
		meet();
		close(side ? other : event);
		meet();
	}
}

static void callchain_open_meets_close(void)
{
	for (;; rounds++) {
		close(open_on(
			SOFTWARE(CPU_CLOCK, .disabled = 1, .sample_type = PERF_SAMPLE_CALLCHAIN),
			0));
		dither();
	}
}

static void ioctl_meets_switch(void)
{
	if (side) {
		spawn(yield_until_step);
		yield_until_step(NULL);
	}
	int fd = open_on(SOFTWARE(CPU_CLOCK), tids[1]);

	open_on(SOFTWARE(CPU_CLOCK), tids[1]);
	for (;; rounds++) {
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		dither();
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
		uint64_t last = read_word(fd, 0);

		dither();
		expect(read_word(fd, 0) == last);
	}
}

static void open_meets_close(void)
{
	for (;; rounds++) {
		close(open_on(SOFTWARE(CPU_CLOCK), getpid()));
		dither();
	}
}

static void (*const tests[])(void) = {
	[1] = open_meets_swap,	      [2] = close_meets_cgroup_switch,
	[3] = fork_meets_fork,	      [4] = redirect_meets_mmap,
	[5] = filter_meets_switch,    [6] = deep_opens_meet,
	[7] = group_read_meets_exit,  [8] = redirect_meets_mmap,
	[9] = prctl_meets_group_move, [10] = callchain_open_meets_close,
	[11] = ioctl_meets_switch,    [12] = open_meets_close,
};

static void *run_side(void *is_second)
{
	side = is_second != NULL;
	pin(side);
	tids[side] = gettid();
	meet();
	tests[race]();
	return NULL;
}

static const char *watch(double start)
{
	double moved = start;

	for (long last = 0; now() - start < SECONDS; usleep(100000)) {
		if (is_wrong)
			return "a wrong result";
		if (number_in("/proc/sys/kernel/tainted") & TAINT_WARN)
			return "a warning";
		if (rounds != last) {
			last = rounds;
			moved = now();
		}
		if (now() - moved > SECONDS / 2.0)
			return "a hang";
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	race = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
	if (race < 1 || race >= (int)(sizeof(tests) / sizeof(*tests))) {
		fputs("usage: races N, from 1 to 12\n", stderr);
		return 2;
	}
	pin(2);
	if (tests[race] == fork_meets_fork)
		open_inherited(32);
	double start = now();

	if (pthread_create(&thread, NULL, run_side, NULL) ||
	    pthread_create(&thread, NULL, run_side, &race))
		return 2;
	const char *seen = watch(start);

	printf("race %d: %s after %.1f s and %ld rounds\n", race, seen ? seen : "nothing",
	       now() - start, (long)rounds);
	return seen != NULL;
}
