/* Holds one task at a place inside the kernel, so that a race goes the same way each time. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

#include "program/fragments/bpf.h"
#include "program/fragments/machine.h"
#include "program/fragments/tasks.h"
// clang-format off

#define HOLD_FD 913

#define HOLD_NANOSECONDS 20000000 /* a rival that takes longer is blocked */

#define NOTED_CALLS 16384

/* A BPF map, which the tasks share with the kprobes' program. */
struct hold {
	volatile long task, probe, caller, caller_size, calls_left;
	volatile long began, ended, is_over, call_count;
	unsigned int calls[NOTED_CALLS][2]; /* the low half of the return address, and the probe */
	char ballast[256 << 10];
};

static struct hold *hold;

static inline int map_hold(size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, HOLD_FD, 0);

	hold = shared == MAP_FAILED ? NULL : shared;
	return hold ? 0 : -1;
}

#define LOAD(to, member) { BPF_LDX | BPF_MEM | BPF_DW, to, 7, offsetof(struct hold, member), 0 }

#define STORE(member, from) { BPF_STX | BPF_MEM | BPF_DW, 7, from, offsetof(struct hold, member), 0 }

#define WITH_NUMBER(to, how, number) { BPF_ALU64 | BPF_##how, to, 0, 0, (int)(number) }

#define WITH_REGISTER(to, how, from) { BPF_ALU64 | BPF_##how | BPF_X, to, from, 0, 0 }

#define CALL(helper) { BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper }

#define UNLESS(a, is, b) { BPF_JMP | BPF_##is | BPF_X, a, b, 1, 0 }

#define LEAVE { BPF_JMP | BPF_EXIT, 0, 0, 0, 0 }

/* Returns the program. It notes each call of hold->task, and waits in the one that is chosen. */
static inline int load_hold(void)
{
	union bpf_attr map = { .map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4, .max_entries = 1,
			       .value_size = sizeof(*hold), .map_flags = BPF_F_MMAPABLE };
	struct bpf_insn code[] = {
		/* r6 = the registers, r7 = hold, r8 = the probe */
		WITH_REGISTER(6, MOV, 1),
		{ BPF_LD | BPF_DW, 7, BPF_PSEUDO_MAP_VALUE, 0, HOLD_FD }, { 0, 0, 0, 0, 0 },
		CALL(get_current_pid_tgid), { BPF_ALU | BPF_MOV | BPF_X, 0, 0, 0, 0 },
		LOAD(1, task), UNLESS(0, JEQ, 1), LEAVE,
		WITH_REGISTER(1, MOV, 6), CALL(get_attach_cookie), WITH_REGISTER(8, MOV, 0),
#ifdef __x86_64__ /* r9 = the return address, at pt_regs.sp or in pt_regs.regs[30] */
		WITH_REGISTER(1, MOV, 10), WITH_NUMBER(1, ADD, -8), WITH_NUMBER(2, MOV, 8),
		{ BPF_LDX | BPF_MEM | BPF_DW, 3, 6, 19 * 8, 0 }, CALL(probe_read_kernel),
		{ BPF_LDX | BPF_MEM | BPF_DW, 9, 10, -8, 0 },
#else
		{ BPF_LDX | BPF_MEM | BPF_DW, 9, 6, 30 * 8, 0 },
#endif
		/* calls[++call_count] = { r9, r8 } */
		LOAD(1, call_count), WITH_NUMBER(1, ADD, 1), STORE(call_count, 1),
		WITH_NUMBER(1, AND, NOTED_CALLS - 1), WITH_NUMBER(1, LSH, 3),
		WITH_REGISTER(1, ADD, 7),
		{ BPF_STX | BPF_MEM | BPF_W, 1, 9, offsetof(struct hold, calls), 0 },
		{ BPF_STX | BPF_MEM | BPF_W, 1, 8, offsetof(struct hold, calls) + 4, 0 },
		/* Is it that function, from that caller, for the nth time? */
		LOAD(1, probe), UNLESS(8, JEQ, 1), LEAVE,
		LOAD(1, caller), WITH_REGISTER(9, SUB, 1),
		LOAD(1, caller_size), UNLESS(9, JLT, 1), LEAVE,
		LOAD(1, calls_left), WITH_NUMBER(1, SUB, 1), STORE(calls_left, 1),
		WITH_NUMBER(6, MOV, 0), UNLESS(1, JEQ, 6), LEAVE,
		/* r8 = the deadline, r9 = the rounds that are left */
		CALL(ktime_get_ns), STORE(began, 0),
		WITH_REGISTER(8, MOV, 0), WITH_NUMBER(8, ADD, HOLD_NANOSECONDS),
		WITH_NUMBER(9, MOV, 400),
		/* The verifier walks every round, so each is long: a failed read clears its buffer. */
		WITH_REGISTER(1, MOV, 7), WITH_NUMBER(1, ADD, offsetof(struct hold, ballast)),
		WITH_NUMBER(2, MOV, sizeof(hold->ballast)), WITH_NUMBER(3, MOV, 0),
		CALL(probe_read_kernel), CALL(ktime_get_ns), STORE(ended, 0), UNLESS(0, JLT, 8), LEAVE,
		LOAD(1, is_over), UNLESS(1, JEQ, 6), LEAVE,
		WITH_NUMBER(9, SUB, 1), { BPF_JMP | BPF_JNE, 9, 0, -14, 0 },
		LEAVE,
	};
	int fd = bpf(BPF_MAP_CREATE, &map);

	if (fd < 0 || dup2(fd, HOLD_FD) < 0 || close(fd) || map_hold(sizeof(*hold)))
		return -1;
	return load_program(BPF_PROG_TYPE_KPROBE, code, sizeof(code) / sizeof(*code));
}

/* The program runs on every CPU, although the event is disabled, and is on the last one alone. */
static inline int add_probe(int program, const char *function, long probe)
{
	struct perf_event_attr attr = { .type = (uint32_t)pmu_type("kprobe"),
					.size = sizeof(attr),
					.kprobe_func = (uintptr_t)function,
					.disabled = 1 };
	int event = (int)syscall(SYS_perf_event_open, &attr, -1, sysconf(_SC_NPROCESSORS_ONLN) - 1,
				 -1, 0);
	int link = link_program(event, program, probe);

	close(event);
	return link;
}

/* From /proc/kallsyms, in the order of addresses, and without what the compiler adds to a name. */
static inline int next_symbol(FILE *symbols, long *address, char name[512])
{
	char line[640];

	if (!symbols || !fgets(line, sizeof(line), symbols) ||
	    sscanf(line, "%*s %*s %511s", name) != 1)
		return 0;
	*address = (long)strtoul(line, NULL, 16);
	*(strstr(name, ".isra") ?: strchr(name, 0)) = 0;
	*(strstr(name, ".constprop") ?: strchr(name, 0)) = 0;
	return 1;
}

static inline int prepare_hold(const char *caller, const char *function)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	int program = load_hold();
	long address = 0;
	char name[512];

	while (program >= 0 && next_symbol(symbols, &address, name) && !hold->caller)
		hold->caller = strcmp(name, caller) ? 0 : address;
	if (program < 0 || !hold->caller || fclose(symbols))
		return -1;
	hold->caller_size = address - hold->caller;
	hold->task = -1;
	return add_probe(program, function, 0);
}

/* This task will wait in the kernel at that call, until a rival has ended the hold. */
static inline void begin_hold(long nth)
{
	hold->calls_left = nth;
	hold->task = gettid();
}

/* Until the other task is held, or has got past the place. */
static inline void await_hold(void)
{
	while (hold->caller && !hold->began && !hold->is_over &&
	       !(hold->task > 0 && kill((pid_t)hold->task, 0) && errno == ESRCH))
		sched_yield();
}

static inline void end_hold(void)
{
	hold->is_over = 1;
	if (hold->task == gettid())
		hold->task = -1;
}

/* The idle task is 0. */
static inline void reset_hold(void)
{
	hold->task = -1;
	hold->began = hold->ended = hold->is_over = hold->call_count = 0;
}
