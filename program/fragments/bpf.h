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
#ifdef NO_SIGNALS
	return bpf(BPF_PROG_LOAD, &attr);
#else

	/* The verifier gives up if a signal comes. */
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	int program = bpf(BPF_PROG_LOAD, &attr);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return program;
#endif
}

static inline int load_verdict(uint32_t type, int verdict)
{
	struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = verdict },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return load_program(type, code, 2);
}

/* Attaches a program that returns `verdict`: 0 drops each occurrence, 1 keeps it. */
static inline int attach_verdict(int event, uint32_t type, int verdict)
{
#ifdef ONE_PROGRAM
	return ioctl(event, PERF_EVENT_IOC_SET_BPF, load_verdict(type, verdict));
#else
	int program = load_verdict(type, verdict);
	int result = ioctl(event, PERF_EVENT_IOC_SET_BPF, program), cause = errno;

	close(program);
	errno = cause;
	return result;
#endif
}

static inline int link_program(int event, int program, long cookie)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = (uint32_t)program;
	attr.link_create.target_fd = (uint32_t)event;
	attr.link_create.attach_type = BPF_PERF_EVENT;
	attr.link_create.perf_event.bpf_cookie = (uint64_t)cookie;
	return bpf(BPF_LINK_CREATE, &attr);
}

/* A process has one link, which the next takes the place of. */
#define LINK_FD 912

/* Links a program that returns its cookie: a `verdict` of 0 drops each occurrence, 1 keeps it. */
static inline int link_verdict(int event, uint32_t type, int verdict)
{
	struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_attach_cookie },
		{ .code = BPF_JMP | BPF_EXIT },
	};
#ifdef ONE_PROGRAM

	return link_program(event, load_program(type, code, 2), verdict) < 0 ? -1 : 0;
#else
	int program = load_program(type, code, 2);
	int link = link_program(event, program, verdict), cause = errno;

	close(program);
	errno = cause;
	return link < 0 || dup2(link, LINK_FD) < 0 ? -1 : close(link);
#endif
}

struct loaded {
	long id, tag, address, length;
};

/* Loads a program, and unloads it. */
static inline struct loaded load_briefly(void)
{
	struct loaded loaded = { 0 };
	struct bpf_prog_info info = { .nr_jited_ksyms = 1,
				      .jited_ksyms = (uintptr_t)&loaded.address };
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = (uint32_t)load_verdict(BPF_PROG_TYPE_PERF_EVENT, 1);
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	close((int)attr.info.bpf_fd);
	memcpy(&loaded.tag, info.tag, sizeof(loaded.tag));
	loaded.id = info.id;
	loaded.length = info.jited_prog_len;
	return loaded;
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

/* Has a program call bpf_perf_event_output() with one word. A full ring is no failure. */
static inline int bpf_output(int event, int word)
{
	int events = create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 1);
	struct bpf_insn code[] = {
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_10, 0, -8, word },
		{ BPF_LD | BPF_DW, BPF_REG_2, BPF_PSEUDO_MAP_FD, 0, events },
		{ 0, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_4, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_4, 0, 0, -8 },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_5, 0, 0, 8 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_output },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	union bpf_attr run;

	memset(&run, 0, sizeof(run));
	run.test.prog_fd = (uint32_t)load_program(BPF_PROG_TYPE_RAW_TRACEPOINT, code, 9);

	int cause =
		access_map(BPF_MAP_UPDATE_ELEM, events, 0, &event) || bpf(BPF_PROG_TEST_RUN, &run)
			? errno
			: -(int)run.test.retval;
	close((int)run.test.prog_fd);
	close(events);
	errno = cause == ENOSPC ? 0 : cause;
	return errno ? -1 : 0;
}
