/*
 * Usage: floor ROUNDS
 *
 * The least that the ordinary programs can cost: it makes their system calls, and neither reads a
 * clock around them nor keeps a result. Prints its successful perf calls and the nanoseconds.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "bench/ordinary.h"
#include "program/fragments/channels.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"
#include "program/fragments/turns.h"
#include "program/fragments/workloads.h"
#include "program/link.h"
#include "program/task_set.h"

/* All that can be worked out before the clock starts. */
struct plan {
	struct program program;
	VECTOR(struct turn) turns;
	struct task_set at_end;
	int64_t names;
	bool moves;
};

static struct shared {
	int turn;
	pid_t tids[MAX_ACTORS];
	uint64_t calls;
} * shared;

static const struct plan *playing;
static int fds[MAX_EVENTS], newborn;
static const struct turn *newborn_in;
static struct perf_event_mmap_page *rings[MAX_EVENTS];
static volatile long *watched;

static void play(int me, const struct turn *from);

static int fd_of(int64_t event)
{
	return event == NONE ? -1 : fds[event];
}

static long keep(int64_t event, long fd)
{
	fds[event] = fd < 0 ? CLOSED_FD : (int)fd;
	return fd;
}

static long open_event(const struct op *op)
{
	int64_t target = op->arg[OPEN_TARGET];

	return syscall(SYS_perf_event_open, &op->attr,
		       target >= 0 ? shared->tids[target] : -(target == TARGET_ALL),
		       op->arg[OPEN_CPU], fd_of(op->arg[OPEN_GROUP]), op->arg[OPEN_FLAGS]);
}

static long map_ring(const struct op *op)
{
	void *ring = mmap(NULL, (size_t)((1 + op->arg[MMAP_PAGES]) * getpagesize()),
			  PROT_READ | PROT_WRITE, MAP_SHARED, fds[op->arg[ARG_EVENT]], 0);

	if (ring == MAP_FAILED)
		return -1;
	rings[op->arg[ARG_EVENT]] = ring;
	return 0;
}

static void unmap(int64_t event)
{
	if (rings[event])
		unmap_ring(rings[event]);
	rings[event] = NULL;
}

static long call_perf(const struct op *op)
{
	int64_t event = op->arg[ARG_EVENT], value = op->arg[ARG_VALUE];
	unsigned long request = op_spec(op)->ioctl;
	char buffer[MAX_READ_SIZE];
	int fd = fds[event];

	switch (op->kind) {
	case OP_OPEN:
		return keep(event, open_event(op));
	case OP_CLOSE:
		keep(event, -1);
		return close(fd);
	case OP_DUP:
		return keep(value, dup(fd));
	case OP_ENABLE_OWN:
		return prctl(PR_TASK_PERF_EVENTS_ENABLE);
	case OP_DISABLE_OWN:
		return prctl(PR_TASK_PERF_EVENTS_DISABLE);
	case OP_MMAP:
		return map_ring(op);
	case OP_READ:
		return read(fd, buffer, (size_t)value);
	case OP_PERIOD:
	case OP_ID:
		return ioctl(fd, request, &value);
	case OP_SET_OUTPUT:
		return ioctl(fd, request, (long)fd_of(value));
	default:
		return ioctl(fd, request, value);
	}
}

static void *be_thread(void *tid)
{
	int me = newborn;
	const struct turn *from = newborn_in;

	pthread_detach(pthread_self());
	*(volatile pid_t *)tid = gettid();
	play(me, from + 1);
	return NULL;
}

static void give_birth(const struct op *op, const struct turn *current)
{
	newborn = (int)op->arg[0];
	newborn_in = current;

	pid_t tid = op->kind == OP_THREAD ? start_thread(be_thread) : fork();
	if (tid < 0)
		exit(EXIT_FAILURE);
	if (tid > 0) {
		shared->tids[newborn] = tid;
		return;
	}
	memset(rings, 0, (size_t)playing->names * sizeof(void *));
	play(newborn, current + 1);
	_exit(0);
}

static void work(const struct op *op)
{
	int64_t first = op->arg[0], second = op->arg[1];

	if (op->kind == OP_MUNMAP)
		unmap(first);
	else if (op->kind == OP_DRAIN && rings[first])
		rings[first]->data_tail = rings[first]->data_head;
	else if (op->kind == OP_POLL)
		poll_now(fds[first], (short)second);
	else if (op->kind == OP_WRITE)
		write_times(watched + second, first);
	else if (op->kind == OP_TOUCH)
		touch_pages(first);
	else if (op->kind == OP_CALL)
		call_times(first, (pid_t)second);
	else if (op->kind == OP_SPIN)
		spin(first);
	else if (op->kind == OP_NAP)
		nap();
	else if (op->kind == OP_MOVE)
		move_to_cpu((int)first);
}

static void play(int me, const struct turn *from)
{
	const struct turn *end = playing->turns.items + playing->turns.count;
	void (*wait_for)(int) = playing->program.spins ? spin_until_turn : sleep_until_turn;

	for (const struct turn *current = from; current < end; current++) {
		const struct op *op = &playing->program.items[current->first];
		uint64_t calls = 0;

		if (op->actor != me)
			continue;
		wait_for(current->starts_at);
		for (; op < playing->program.items + current->end; op++) {
			if (op_is_perf_call(op))
				calls += call_perf(op) >= 0;
			else if (op_is_birth(op))
				give_birth(op, current);
			else
				work(op);
		}
		shared->calls += calls;
		if (playing->turns.count > 1)
			end_turn();
	}
	if (playing->turns.count > 1)
		wait_for(me ? INT_MAX : end[-1].ends_at);
}

/* The first actor is this process, for every program. */
static void run(const struct plan *plan)
{
	uint64_t others = plan->at_end.born & ~BIT(0);

	playing = plan;
	shared->turn = 0;
	play(0, plan->turns.items);
	if (others) {
		__atomic_store_n(turn, INT_MAX, __ATOMIC_RELEASE);
		syscall(SYS_futex, turn, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	}
	for_each_bit(actor, others)
		wait_until_gone(shared->tids[actor]);
	for (int64_t event = 0; event < plan->names; event++) {
		unmap(event);
		if (fds[event] != CLOSED_FD)
			close(fds[event]);
		keep(event, -1);
	}
	if (plan->moves)
		move_to_cpu(0);
}

/* As the executor does, so that the kernel need not patch its code for each program. */
static void hold_open(uint32_t type, uint64_t config)
{
	static VECTOR(struct perf_event_attr) held;
	struct perf_event_attr attr = {
		.type = type, .size = sizeof(attr), .config = config, .disabled = 1
	};

	for_each(other, &held)
		if (other->type == type && other->config == config)
			return;
	*vector_add(&held) = attr;
	syscall(SYS_perf_event_open, &attr, getppid(), -1, -1, 0);
}

static void resolve(struct op *open)
{
	struct perf_attr *attr = &open->attr.is;

	open->attr = op_attr(open, NULL);
	if (open->arg[OPEN_SOURCE] == SOURCE_TRACEPOINT)
		attr->config = (uint64_t)tracepoint_id(open->name);
	if (open->arg[OPEN_SOURCE] == SOURCE_BREAKPOINT)
		attr->bp_addr = (uintptr_t)(watched + open->arg[OPEN_WATCH]);
	else
		hold_open(attr->type, attr->config);
}

static struct plan plan_for(struct program program)
{
	struct plan plan = { .program = program,
			     .at_end = task_set_new(),
			     .moves = program_has(&program, OP_MOVE) };

	for (struct turn next = { 0 }; program_next_turn(&program, &next);)
		*vector_add(&plan.turns) = next;
	for_each(op, &program) {
		task_set_apply(&plan.at_end, op);
		for (int arg = 0; arg < MAX_ARGS; arg++)
			if (arg_is_event(op, arg))
				plan.names = MAX(plan.names, op->arg[arg] + 1);
		if (op->kind == OP_OPEN)
			resolve(op);
	}
	return plan;
}

static void *map_page(int flags)
{
	return mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_POPULATE | flags, -1, 0);
}

int main(int argc, char **argv)
{
	VECTOR(struct plan) plans = { 0 };
	int64_t rounds;

	if (argc != 2 || !number_parse(argv[1], &rounds) || !getenv(LINK_GUEST_VARIABLE)) {
		fputs("usage, in a guest only: floor ROUNDS\n", stderr);
		return STATUS_BAD_INPUT;
	}
	shared = map_page(MAP_SHARED);
	watched = map_page(MAP_PRIVATE);
	turn = &shared->turn;
	for_each_in_array(fd, fds)
		*fd = CLOSED_FD;
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_IGN);
	move_to_cpu(0);

	struct log log = ordinary_programs();
	for (size_t i = 0; i < log.programs.count; i++)
		*vector_add(&plans) = plan_for(log_program(&log, i));
	/* An untimed round has the emulator translate this code. */
	for_each(plan, &plans)
		run(plan);
	shared->calls = 0;

	long start = now(CLOCK_MONOTONIC);
	while (rounds--)
		for_each(plan, &plans)
			run(plan);
	printf("%" PRIu64 " %ld\n", shared->calls, now(CLOCK_MONOTONIC) - start);
	return STATUS_CLEAN;
}
