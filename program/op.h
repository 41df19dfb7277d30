/* Operations, and the table that describes them. */
#pragma once

#include <string.h>

#include "program/attr.h"
#include "program/features.h"

enum {
	MAX_ACTORS = 16,  /* alive at once */
	MAX_EVENTS = 800, /* names in use at once; a name can be used again */
	MAX_ARGS = 8,
	MAX_NAMED_WORDS = 8,
	MAX_RAW_FIELDS = 6,
	RAW_SIZE = 4096, /* of the attributes or the buffer that they lie in */
	WATCHED_VARIABLES = 8,
	MAX_READ_SIZE = 2048,
	USUAL_PARANOID = 2, /* what a guest has when a program starts */
	USUAL_SAMPLE_RATE = 100000,
	USUAL_MEMLOCK_KB = 8192,
	NONE = -1,
	CLOSED_FD = 999, /* stands in for an event that is not open */
};

enum op_kind {
#define OP(kind, ...) kind,
#include "program/operations.h"
#undef OP
	OP_KINDS,
};

typedef unsigned __int128 op_set;
#define KIND(kind) ((op_set)1 << (kind))
_Static_assert(OP_KINDS < 128, "a set must hold every kind");

/* The software events come first, each under its own number. */
enum source {
	SOURCE_CPU_CLOCK,
	SOURCE_TASK_CLOCK,
	SOURCE_PAGE_FAULTS,
	SOURCE_CONTEXT_SWITCHES,
	SOURCE_CPU_MIGRATIONS,
	SOURCE_MINOR_FAULTS,
	SOURCE_MAJOR_FAULTS,
	SOURCE_ALIGNMENT_FAULTS,
	SOURCE_EMULATION_FAULTS,
	SOURCE_DUMMY,
	SOURCE_BPF_OUTPUT,
	SOURCE_CGROUP_SWITCHES,
	SOURCE_BREAKPOINT,
	SOURCE_TRACEPOINT,
	SOURCE_KPROBE,
	SOURCE_UPROBE,
	SOURCE_TEST_AUX,
	SOURCE_HARDWARE,
	SOURCE_PMU,
	SOURCE_RAW,
	SOURCES,
};

/* The tracepoints that `call` passes exactly once. */
#define CALL_ENTRY_TRACEPOINT "syscalls/sys_enter_getpgid"
#define CALL_EXIT_TRACEPOINT "syscalls/sys_exit_getpgid"
/* The one that `exec` passes, while the old image is still there. */
#define EXEC_TRACEPOINT "syscalls/sys_enter_execve"
/* Likewise for a thread's `exit`. With "_group" after it, for a process's. */
#define EXIT_TRACEPOINT "syscalls/sys_enter_exit"

enum {
	TARGET_SELF = -1,
	TARGET_ALL = -2,
};

enum filter {
	FILTER_ZERO,
	FILTER_NONZERO,
	FILTER_MALFORMED,
};

enum cgroup {
	CGROUP_A,
	CGROUP_A_B,
	CGROUP_A_C,
	CGROUP_D,
	CGROUPS,
};

enum access {
	ACCESS_STORE,
	ACCESS_LOAD,
	ACCESS_COMPAT,
};

/* What an actor keeps as it drops its privilege. */
enum remnant {
	KEEPS_NOTHING,
	KEEPS_PERFMON,
	KEEPS_USER_NAMESPACE,
};

enum sysctl {
	SYSCTL_MAX_STACK,
	SYSCTL_MLOCK_KB,
	SYSCTLS,
};

#define SYSCTL_PATH "/proc/sys/kernel/perf_event_"
#define USUAL_SYSCTL(sysctl) ((sysctl) == SYSCTL_MAX_STACK ? PERF_MAX_STACK_DEPTH : 516)

/* Positions in op.arg. An operation on an event has it first. */
enum {
	ARG_EVENT,
	ARG_VALUE
};
enum {
	OPEN_SOURCE = 1,
	OPEN_TARGET,
	OPEN_CPU,
	OPEN_GROUP,
	OPEN_CGROUP,
	OPEN_WATCH,
	OPEN_FLAGS
};
enum {
	MODIFY_WATCH = 1,
	MODIFY_DISABLED,
	MODIFY_LENGTH,
	MODIFY_SIG_DATA,
	MODIFY_TYPE
};
enum {
	MMAP_PAGES = 1,
	MMAP_READ_ONLY,
	MMAP_PRIVATE
};
enum {
	WORK_TIMES,
	WORK_OBJECT,
	ACCESS_BY
};
enum {
	FILE_OVERLAY,
	FILE_DATA,
	FILE_SHARED
};
enum {
	IOCTL_REQUEST = 1,
	IOCTL_VALUE,
	IOCTL_EVENT,
	IOCTL_BUFFER
};
enum {
	HOLD_NTH = 0,
	FORK_PID_NAMESPACE = 1,
	MUNMAP_AUX = 1,
	SET_BPF_LINK = 2,
	POLL_BY_EPOLL = 2,
};

/* Of an open's attributes or an ioctl's buffer. Packed, since every operation has room for six. */
struct __attribute__((packed, aligned(4))) raw_field {
	uint64_t value;
	uint16_t offset, width; /* in bits; a width of 0 stands for none */
};

struct op {
	uint8_t kind; /* enum op_kind */
	uint8_t actor;
	uint8_t signal; /* n: runs in the handler of the n-th SIGIO of the workload above */
	uint8_t pin;	/* by which `expect` lines name it, or 0 */
	uint32_t race;	/* neighbours with the same nonzero number run at once */
	int64_t arg[MAX_ARGS];
	union event_attr attr; /* open only */
	char name[NAME_SIZE];  /* an open's tracepoint, hardware event, PMU or function; a hold's
				  place */
	struct raw_field raw[MAX_RAW_FIELDS];
};

#define for_each_raw_field(field, op)                                                              \
	for_each_in_array(field, (op)->raw)                                                        \
		if ((field)->width)

enum arg_type {
	ARG_IS_ABSENT,
	ARG_IS_EVENT,
	ARG_IS_NEW_EVENT,
	ARG_IS_ACTOR,
	ARG_IS_NEW_ACTOR,
	ARG_IS_NUMBER,
	ARG_IS_SWITCH,
	ARG_IS_CHOICE,
	ARG_IS_BITS,
	ARG_IS_REQUEST,
};

struct arg_spec {
	enum arg_type type;
	const char *key;
	bool is_optional; /* written as key=value, and left out when it is `usual` */
	int64_t usual, least, most;
	const struct symbol *symbols;
	const char *in_c[2]; /* a switch's two spellings */
};

enum op_trait {
	CAN_FAIL = 1 << 0,
	IN_HANDLER = 1 << 1,   /* may run in a signal handler */
	IS_WORKLOAD = 1 << 2,  /* exact, and may have handlers */
	ON_MAPPING = 1 << 3,   /* names the event's mapping, not its descriptor */
	PRIVILEGED = 1 << 4,   /* not for an actor that dropped its privilege */
	RACES_TAMELY = 1 << 5, /* the model can follow it through a race */
	CHANGES_MACHINE = 1 << 6,
	BY_POINTER = 1 << 7,	    /* the ioctl takes the address of its number, as a u64 */
	HAS_COMPAT_NUMBER = 1 << 8, /* the size in its request is 4 for a 32-bit task */
	HOLDS_IN_MAP = 1 << 9,	    /* a BPF map keeps the event for a while after its last close */
};

struct op_spec {
	const char *name;
	unsigned traits;
	uint64_t needs; /* bits of enum feature */
	uint8_t weight; /* among the changes that any program may make, besides its theme's */
	unsigned long ioctl;
	const char *ioctl_name;
	/* In a reproducer: $0... are the arguments, $r what it yields; see placeholder(). */
	const char *in_c;
	struct {
		const char *type, *variable;	    /* of $r */
		const char *words[MAX_NAMED_WORDS]; /* of 64 bits; a struct's members */
	} yields;
	struct arg_spec args[MAX_ARGS];
};

#define MOVE_IN_C(cpu) "sched_setaffinity(0, sizeof(cpu_set_t), &(cpu_set_t){ { 1 << " cpu " } })"

extern const struct op_spec op_specs[OP_KINDS];
extern const struct symbol source_choices[], cgroup_choices[], filter_choices[], sysctl_choices[];

static inline const struct op_spec *op_spec(const struct op *op)
{
	return &op_specs[op->kind];
}

static inline bool op_is(const struct op *op, enum op_trait trait)
{
	return op_spec(op)->traits & trait;
}

static inline bool op_is_on_event(const struct op *op)
{
	return op_spec(op)->args[ARG_EVENT].type == ARG_IS_EVENT;
}

/* A system call that opens events or acts on them. */
static inline bool op_is_perf_call(const struct op *op)
{
	return op->kind == OP_OPEN || op->kind == OP_ENABLE_OWN || op->kind == OP_DISABLE_OWN ||
	       (op_is_on_event(op) && op_is(op, CAN_FAIL));
}

/* The name that it gives to a descriptor, or NONE. */
static inline int64_t op_new_name(const struct op *op)
{
	for (int arg = ARG_EVENT; arg <= ARG_VALUE; arg++)
		if (op_spec(op)->args[arg].type == ARG_IS_NEW_EVENT)
			return op->arg[arg];
	return NONE;
}

/* Its first argument is an event's name, old or new. */
static inline bool op_names_event(const struct op *op)
{
	return op_is_on_event(op) || op_spec(op)->args[ARG_EVENT].type == ARG_IS_NEW_EVENT;
}

static inline bool arg_is_event(const struct op *op, int arg)
{
	enum arg_type type = op_spec(op)->args[arg].type;

	return (type == ARG_IS_EVENT || type == ARG_IS_NEW_EVENT) && op->arg[arg] >= 0;
}

static inline bool arg_is_actor(const struct op *op, int arg)
{
	enum arg_type type = op_spec(op)->args[arg].type;

	return (type == ARG_IS_ACTOR || type == ARG_IS_NEW_ACTOR) && op->arg[arg] >= 0;
}

static inline bool op_is_birth(const struct op *op)
{
	return op->kind == OP_FORK || op->kind == OP_THREAD;
}

static inline bool source_is_software(enum source source)
{
	return source < SOURCE_BREAKPOINT;
}

static inline bool source_is_clock(enum source source)
{
	return source == SOURCE_CPU_CLOCK || source == SOURCE_TASK_CLOCK;
}

static inline bool source_is_faults(enum source source)
{
	return source == SOURCE_PAGE_FAULTS || source == SOURCE_MINOR_FAULTS;
}

static inline bool source_is_tracing(enum source source)
{
	return source >= SOURCE_TRACEPOINT && source <= SOURCE_UPROBE;
}

static inline bool counts_pulses(const struct op *open)
{
	return open->arg[OPEN_SOURCE] == SOURCE_TEST_AUX ||
	       (open->arg[OPEN_SOURCE] == SOURCE_HARDWARE && strcmp(open->name, PULSES) == 0);
}

/* A uprobe that is defined through tracefs, and added to its event once that is open. */
static inline bool is_appended(const struct op *open)
{
	return open->kind == OP_OPEN && open->arg[OPEN_SOURCE] == SOURCE_UPROBE &&
	       open->arg[OPEN_WATCH] == 2;
}

/* A kprobe on some other function than the one that `call` passes. */
static inline bool is_named_kprobe(const struct op *open)
{
	return open->kind == OP_OPEN && open->arg[OPEN_SOURCE] == SOURCE_KPROBE && open->name[0];
}

/* Its period is in nanoseconds or cycles, so a short one drowns a guest in interrupts. */
static inline bool is_timer(const struct op *open)
{
	enum source source = (enum source)open->arg[OPEN_SOURCE];

	return source_is_clock(source) || (source >= SOURCE_HARDWARE && !counts_pulses(open));
}

/* They only decide when the others of their race run. */
static inline bool op_only_delays(const struct op *op)
{
	return op->kind == OP_SPIN || op->kind == OP_NAP || op->kind == OP_HOLD;
}

/* A call in the kernel, which a hold names as CALLER/FUNCTION. */
struct call_site {
	char caller[NAME_SIZE];
	const char *function;
};

bool is_place(const char *name);
struct call_site call_site_of(const struct op *hold);

/* With every argument at its usual value. */
struct op op_new(enum op_kind kind, int actor);
struct op op_with(enum op_kind kind, int actor, int64_t argument); /* but for the first */
uint64_t op_needs(const struct op *op);
/* Whether the ring that `mmap` made for `open` keeps its records when it is read. */
bool ring_is_read_in_place(const struct op *open, const struct op *mmap);
/* Whether the actor may read the counter of an event that it has mapped. */
bool counter_is_own(const struct op *open, int actor);
const struct symbol *bpf_type_for(const struct op *open); /* of a program that attaches to it */
bool is_marker(const struct op *open);			  /* a uprobe with a reference counter */
bool is_address_filter(const struct op *open, const struct op *set_filter);
size_t raw_size(const struct op *op); /* in bytes, to the end of the last word with a raw field */
bool cgroup_contains(enum cgroup outer, int inner);

/*
 * The attributes that an open passes, or a `modify` of its event if one is given. Numbers that
 * only the guest knows (addresses, tracepoint ids, dynamic types) are left at zero. Raw fields
 * are left out, but for their part in the size.
 */
union event_attr op_attr(const struct op *open, const struct op *modify);
/* The same, with a hardware event's encoding. */
union event_attr op_encoded_attr(const struct features *features, const struct op *open,
				 const struct op *modify);
