#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "program/fragments/channels.h"

static inline int bpf(int command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static inline int load_program(uint32_t type, const struct bpf_insn *code, uint32_t length)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insn_cnt = length;
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

/* Attaches a program that returns `verdict`: 0 drops each occurrence, 1 keeps it. */
static inline int attach_verdict(int event, uint32_t type, int verdict)
{
	struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = verdict },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	sigset_t all, before;

	/* The verifier gives up if a signal comes. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	int program = load_program(type, code, 2);
	sigprocmask(SIG_SETMASK, &before, NULL);
	int result = ioctl(event, PERF_EVENT_IOC_SET_BPF, program), cause = errno;

	close(program);
	errno = cause;
	return result;
}

/* How many programs are attached to the event's tracepoint. */
static inline int count_programs(int event)
{
	struct perf_event_query_bpf query = { 0 };

	return ioctl(event, PERF_EVENT_IOC_QUERY_BPF, &query) ? -1 : (int)query.prog_cnt;
}

struct bpf_reader {
	int events, readings, program;
};

static struct bpf_reader reader;

static inline int create_map(uint32_t type, uint32_t value_size, uint32_t entries)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = type;
	attr.key_size = 4;
	attr.value_size = value_size;
	attr.max_entries = entries;
	return bpf(BPF_MAP_CREATE, &attr);
}

/* Loads: return bpf_perf_event_read_value(events, index, &readings[index], 24); */
static inline int load_reader(void)
{
	reader.events = create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 16);
	reader.readings = create_map(BPF_MAP_TYPE_ARRAY, sizeof(struct reading), 16);

	struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_6, BPF_REG_1, 0, 0 },
		{ BPF_STX | BPF_MEM | BPF_W, BPF_REG_10, BPF_REG_6, -4, 0 },
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, reader.readings },
		{ 0, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_2, 0, 0, -4 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_map_lookup_elem },
		{ BPF_JMP | BPF_JEQ, BPF_REG_0, 0, 6, 0 },
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, reader.events },
		{ 0, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_6, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_3, BPF_REG_0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_4, 0, 0, sizeof(struct reading) },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_read_value },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	reader.program = load_program(BPF_PROG_TYPE_RAW_TRACEPOINT, code, 15);

	/* All three outlive an exec. */
	return fcntl(reader.events, F_SETFD, 0) | fcntl(reader.readings, F_SETFD, 0) |
	       fcntl(reader.program, F_SETFD, 0);
}

static inline int access_map(int command, int map, uint32_t key, void *value)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = (uint32_t)map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)value;
	return bpf(command, &attr);
}

/* Reads an event from a BPF program, on this CPU. Each task has an index of its own. */
static inline int bpf_read(int event, uint32_t index, struct reading *reading)
{
	uint64_t context = index;
	union bpf_attr run;

	memset(&run, 0, sizeof(run));
	run.test.prog_fd = (uint32_t)reader.program;
	run.test.ctx_in = (uintptr_t)&context;
	run.test.ctx_size_in = sizeof(context);
	if (access_map(BPF_MAP_UPDATE_ELEM, reader.events, index, &event) ||
	    bpf(BPF_PROG_TEST_RUN, &run) ||
	    access_map(BPF_MAP_DELETE_ELEM, reader.events, index, NULL) ||
	    access_map(BPF_MAP_LOOKUP_ELEM, reader.readings, index, reading))
		return -1;
	errno = -(int)run.test.retval;
	return errno ? -1 : 0;
}
