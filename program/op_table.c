/* Makes op_specs of the rows in operations.h. */
#include "program/op.h"

#include <linux/hw_breakpoint.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <time.h>

const struct symbol source_choices[] = {
	{ "cpu-clock", "PERF_COUNT_SW_CPU_CLOCK", SOURCE_CPU_CLOCK },
	{ "task-clock", "PERF_COUNT_SW_TASK_CLOCK", SOURCE_TASK_CLOCK },
	{ "page-faults", "PERF_COUNT_SW_PAGE_FAULTS", SOURCE_PAGE_FAULTS },
	{ "context-switches", "PERF_COUNT_SW_CONTEXT_SWITCHES", SOURCE_CONTEXT_SWITCHES },
	{ "cpu-migrations", "PERF_COUNT_SW_CPU_MIGRATIONS", SOURCE_CPU_MIGRATIONS },
	{ "minor-faults", "PERF_COUNT_SW_PAGE_FAULTS_MIN", SOURCE_MINOR_FAULTS },
	{ "major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ", SOURCE_MAJOR_FAULTS },
	{ "alignment-faults", "PERF_COUNT_SW_ALIGNMENT_FAULTS", SOURCE_ALIGNMENT_FAULTS },
	{ "emulation-faults", "PERF_COUNT_SW_EMULATION_FAULTS", SOURCE_EMULATION_FAULTS },
	{ "dummy", "PERF_COUNT_SW_DUMMY", SOURCE_DUMMY },
	{ "bpf-output", "PERF_COUNT_SW_BPF_OUTPUT", SOURCE_BPF_OUTPUT },
	{ "cgroup-switches", "PERF_COUNT_SW_CGROUP_SWITCHES", SOURCE_CGROUP_SWITCHES },
	{ "breakpoint", NULL, SOURCE_BREAKPOINT },
	{ "tracepoint", NULL, SOURCE_TRACEPOINT },
	{ "kprobe", NULL, SOURCE_KPROBE },
	{ "uprobe", NULL, SOURCE_UPROBE },
	{ "test_aux", NULL, SOURCE_TEST_AUX },
	{ "hardware", NULL, SOURCE_HARDWARE },
	{ "pmu", NULL, SOURCE_PMU },
	{ "raw", NULL, SOURCE_RAW },
	{ 0 },
};

const struct symbol cgroup_choices[] = {
	{ "a", "cgroup_a", CGROUP_A },
	{ "a/b", "cgroup_a_b", CGROUP_A_B },
	{ "a/c", "cgroup_a_c", CGROUP_A_C },
	{ "d", "cgroup_d", CGROUP_D },
	{ 0 },
};

const struct symbol filter_choices[] = {
	{ "zero", "pid == 0", FILTER_ZERO },
	{ "nonzero", "pid != 0", FILTER_NONZERO },
	{ "malformed", "pid ==", FILTER_MALFORMED },
	{ 0 },
};

const struct symbol sysctl_choices[] = {
	{ "max_stack", "\"" SYSCTL_PATH "max_stack\"", SYSCTL_MAX_STACK },
	{ "mlock_kb", "\"" SYSCTL_PATH "mlock_kb\"", SYSCTL_MLOCK_KB },
	{ 0 },
};

static const struct symbol access_choices[] = {
	{ "store", "store_once", ACCESS_STORE },
	{ "load", "load_once", ACCESS_LOAD },
	{ "compat", "store_as_32_bit", ACCESS_COMPAT },
	{ 0 },
};

static const struct symbol remnant_choices[] = {
	{ "nothing", "drop_privilege", KEEPS_NOTHING },
	{ "perfmon", "drop_all_but_perfmon", KEEPS_PERFMON },
	{ "user_namespace", "drop_into_user_namespace", KEEPS_USER_NAMESPACE },
	{ 0 },
};

static const struct symbol modified_types[] = {
	{ "same", "0", 0 },
	SYMBOL(HW_BREAKPOINT_, R),
	SYMBOL(HW_BREAKPOINT_, W),
	SYMBOL(HW_BREAKPOINT_, RW),
	{ 0 },
};

static const struct symbol target_choices[] = {
	{ "self", "0", TARGET_SELF },
	{ "all", "-1", TARGET_ALL },
	{ 0 },
};

static const struct symbol no_event[] = { { "none", "-1", NONE }, { 0 } };

static const struct symbol open_flag_bits[] = {
	{ "FD_NO_GROUP", "PERF_FLAG_FD_NO_GROUP", PERF_FLAG_FD_NO_GROUP },
	{ "FD_OUTPUT", "PERF_FLAG_FD_OUTPUT", PERF_FLAG_FD_OUTPUT },
	{ "FD_CLOEXEC", "PERF_FLAG_FD_CLOEXEC", PERF_FLAG_FD_CLOEXEC },
	{ 0 },
};

static const struct symbol poll_event_bits[] = {
	{ "IN", "POLLIN", POLLIN },
	{ "PRI", "POLLPRI", POLLPRI },
	{ "OUT", "POLLOUT", POLLOUT },
	{ "RDNORM", "POLLRDNORM", POLLRDNORM },
	{ 0 },
};

// clang-format off
#define EVENT { .type = ARG_IS_EVENT, .key = "event" }
#define NEW_EVENT { .type = ARG_IS_NEW_EVENT, .key = "new event" }
#define ACTOR { .type = ARG_IS_ACTOR, .key = "actor" }
#define NEW_ACTOR { .type = ARG_IS_NEW_ACTOR, .key = "new actor" }
#define NUMBER(name, low, high) \
	{ .type = ARG_IS_NUMBER, .key = (name), .usual = (int64_t)((low) > 0) * (low), \
	  .least = (low), .most = (high) }
#define CHOICE(name, list) { .type = ARG_IS_CHOICE, .key = (name), .symbols = (list) }
#define OPTION(name, value, low, high) \
	{ .type = ARG_IS_NUMBER, .key = (name), .is_optional = true, .usual = (value), \
	  .least = (low), .most = (high) }
#define NAMED(kind, name, value, list) \
	{ .type = (kind), .key = (name), .is_optional = true, .usual = (value), .symbols = (list) }
#define SWITCH(name, off, on) \
	{ .type = ARG_IS_SWITCH, .key = (name), .is_optional = true, .most = 1, .in_c = { off, on } }

#define WATCH OPTION("watch", 0, 0, WATCHED_VARIABLES - 1)
#define WHOLE_GROUP SWITCH("group", "0", "PERF_IOC_FLAG_GROUP")
#define REQUEST(name) .ioctl = PERF_EVENT_IOC_##name, .ioctl_name = "PERF_EVENT_IOC_" #name
/* The argument is "$1" if it takes a number, "&$r" if it yields a value, or else "0". */
#define IOCTL(name, argument) \
	REQUEST(name), .in_c = "ioctl($0, PERF_EVENT_IOC_" #name ", " argument ")"
/* One that the oldest headers lack, with the request as the kernel's header defines it. */
#define NEW_IOCTL(name, request, argument) \
	.ioctl = (request), .ioctl_name = "PERF_EVENT_IOC_" #name, \
	.in_c = "ioctl($0, " #request ", " argument ")"
#define YIELDS(type, variable, ...) .yields = { type, variable, { __VA_ARGS__ } }
#define YIELDS_READING YIELDS("struct reading", NULL, "count", "enabled", "running")
#define QUICK (CAN_FAIL | IN_HANDLER | RACES_TAMELY)
#define WORKLOAD (IS_WORKLOAD | RACES_TAMELY)

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct op_spec op_specs[OP_KINDS] = {
#define OP(kind, ...) [kind] = { __VA_ARGS__ },
#include "program/operations.h"
};
// clang-format on
