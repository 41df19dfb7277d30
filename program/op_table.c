/* One row for each operation: its arguments, its traits, and its line in a reproducer. */
#include "program/op.h"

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
#define IOCTL(request, argument) \
	.ioctl = PERF_EVENT_IOC_##request, .in_c = "ioctl($0, PERF_EVENT_IOC_" #request ", " argument ")"
#define QUICK (CAN_FAIL | IN_HANDLER | RACES_TAMELY)
#define WORKLOAD (IS_WORKLOAD | RACES_TAMELY)

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const struct op_spec op_specs[OP_KINDS] = {
	[OP_OPEN] = { "open", CAN_FAIL,
		.in_c = "syscall(SYS_perf_event_open, &$a, $2, $3, $4, $7)",
		.args = { NEW_EVENT, CHOICE("source", source_choices),
			  NAMED(ARG_IS_ACTOR, "target", TARGET_SELF, target_choices),
			  OPTION("cpu", NONE, -2, 4096),
			  NAMED(ARG_IS_EVENT, "group", NONE, no_event),
			  NAMED(ARG_IS_CHOICE, "in_cgroup", NONE, cgroup_choices), WATCH,
			  NAMED(ARG_IS_BITS, "flags", 0, open_flag_bits) } },
	[OP_CLOSE] = { "close", CAN_FAIL, .in_c = "close($0)", .args = { EVENT } },
	[OP_DUP] = { "dup", CAN_FAIL, .in_c = "dup($0)", .args = { EVENT, NEW_EVENT } },

	[OP_ENABLE] = { "enable", QUICK, IOCTL(ENABLE, "$1"), .args = { EVENT, WHOLE_GROUP } },
	[OP_DISABLE] = { "disable", QUICK, IOCTL(DISABLE, "$1"), .args = { EVENT, WHOLE_GROUP } },
	[OP_RESET] = { "reset", QUICK, IOCTL(RESET, "$1"), .args = { EVENT, WHOLE_GROUP } },
	[OP_REFRESH] = { "refresh", QUICK, IOCTL(REFRESH, "$1"),
		.args = { EVENT, NUMBER("overflows", 0, 1000000) } },
	[OP_PERIOD] = { "period", QUICK, IOCTL(PERIOD, "&(uint64_t){ $1 }"),
		.args = { EVENT, NUMBER("period", INT64_MIN, INT64_MAX) } },
	[OP_ID] = { "id", QUICK, IOCTL(ID, "&$r"), "long", .args = { EVENT } },
	[OP_SET_OUTPUT] = { "set_output", CAN_FAIL, IOCTL(SET_OUTPUT, "$1"),
		.args = { EVENT, NAMED(ARG_IS_EVENT, "to", NONE, no_event) } },
	[OP_SET_FILTER] = { "set_filter", CAN_FAIL, IOCTL(SET_FILTER, "\"$1\""),
		.args = { EVENT, CHOICE("filter", filter_choices) } },
	[OP_SET_BPF] = { "set_bpf", CAN_FAIL | PRIVILEGED, BIT(FEATURE_BPF),
		.in_c = "attach_verdict($0, $t, $1)", .args = { EVENT, SWITCH("keep", "0", "1") } },
	[OP_QUERY_BPF] = { "query_bpf", CAN_FAIL, BIT(FEATURE_BPF),
		.in_c = "count_programs($0)", .args = { EVENT } },
	[OP_PAUSE] = { "pause", CAN_FAIL | IN_HANDLER, IOCTL(PAUSE_OUTPUT, "$1"),
		.args = { EVENT, NUMBER("paused", 0, 1) } },
	[OP_MODIFY] = { "modify", CAN_FAIL, IOCTL(MODIFY_ATTRIBUTES, "&$a"),
		.args = { EVENT, WATCH, SWITCH("disabled", "0", "1"), OPTION("bp_len", 8, 0, 64),
			  OPTION("sig_data", 0, INT64_MIN, INT64_MAX) } },
	[OP_ENABLE_OWN] = { "enable_own", QUICK, .in_c = "prctl(PR_TASK_PERF_EVENTS_ENABLE)" },
	[OP_DISABLE_OWN] = { "disable_own", QUICK, .in_c = "prctl(PR_TASK_PERF_EVENTS_DISABLE)" },
	[OP_ASYNC] = { "async", CAN_FAIL, .in_c = "signal_me($0)", .args = { EVENT } },
	[OP_MMAP] = { "mmap", CAN_FAIL,
		.in_c = "mmap(NULL, (1 + $1) * getpagesize(), $2, MAP_SHARED, $0, 0)",
		.args = { EVENT, NUMBER("pages", 0, 1024),
			  SWITCH("read_only", "PROT_READ | PROT_WRITE", "PROT_READ") } },
	[OP_MUNMAP] = { "munmap", ON_MAPPING, .in_c = "unmap_ring($0)", .args = { EVENT } },
	[OP_REMAP] = { "remap", ON_MAPPING, .in_c = "$r = remap_ring($0)", "long", .args = { EVENT } },

	[OP_READ] = { "read", QUICK, .in_c = "read($0, &$r, $1)",
		.args = { EVENT, OPTION("size", MAX_READ_SIZE, 0, MAX_READ_SIZE) } },
	[OP_BPF_READ] = { "bpf_read", CAN_FAIL | PRIVILEGED | RACES_TAMELY, BIT(FEATURE_BPF_READ),
		.in_c = "bpf_read($0, $w, &$r)", "struct reading", .args = { EVENT } },
	[OP_PEEK] = { "peek", ON_MAPPING | IN_HANDLER | RACES_TAMELY,
		.in_c = "$r = read_user_page($0)", "struct reading", .args = { EVENT } },
	[OP_USER_READ] = { "user_read", ON_MAPPING | RACES_TAMELY, BIT(FEATURE_USER_READS),
		.in_c = "$r = read_counter($0)", "struct reading", .args = { EVENT } },
	[OP_DRAIN] = { "drain", ON_MAPPING, .in_c = "drain($0, &$r)", "struct records",
		.args = { EVENT } },
	[OP_POLL] = { "poll", .in_c = "$r = poll_now($0, $1)", "long",
		.args = { EVENT, NAMED(ARG_IS_BITS, "events", POLLIN, poll_event_bits) } },
	[OP_FDINFO] = { "fdinfo", 0, BIT(FEATURE_FDINFO), .in_c = "$r = read_fdinfo($0)",
		"struct fdinfo", .args = { EVENT } },
	[OP_SIGNALS] = { "signals", .in_c = "$r = take_signals()", "struct signals" },
	[OP_RESOURCES] = { "resources", PRIVILEGED, .in_c = "$r = measure_resources()",
		"struct resources" },
	[OP_CLOCK] = { "clock", .in_c = "$r = now($0)", "long",
		.args = { CHOICE("clock", clock_choices) } },

	[OP_WRITE] = { "write", WORKLOAD, .in_c = "$r = write_times(&$v, $0)", "long",
		.args = { NUMBER("times", 1, 1000000), WATCH } },
	[OP_TOUCH] = { "touch", WORKLOAD, .in_c = "$r = touch_pages($0)", "long",
		.args = { NUMBER("pages", 1, 4096) } },
	[OP_CALL] = { "call", WORKLOAD, .in_c = "call_times($0, $1)",
		.args = { NUMBER("times", 1, 1000000), OPTION("argument", 0, 0, 1) } },
	[OP_SPIN] = { "spin", RACES_TAMELY, .in_c = "$r = spin($0)", "long",
		.args = { NUMBER("microseconds", 1, 1000000) } },
	[OP_TICKS] = { "ticks", 0, BIT(FEATURE_ROTATION), .in_c = "$r = spin_through_ticks($0)",
		"long", .args = { NUMBER("ticks", 1, 1000) } },
	[OP_NAP] = { "nap", RACES_TAMELY, .in_c = "nap()" },
	[OP_RENAME] = { "rename", .in_c = "prctl(PR_SET_NAME, \"renamed\")" },
	[OP_MAP_CODE] = { "map_code", .in_c = "map_code()" },
	[OP_COLD] = { "cold" },
	[OP_FAIL_NTH] = { "fail_nth", PRIVILEGED, BIT(FEATURE_FAIL_NTH), .in_c = "fail_nth($0)",
		.args = { NUMBER("allocation", 0, 10000) } },

	[OP_FORK] = { "fork", CAN_FAIL, .args = { NEW_ACTOR } },
	[OP_THREAD] = { "thread", CAN_FAIL, .args = { NEW_ACTOR } },
	[OP_EXIT] = { "exit" },
	[OP_EXEC] = { "exec", .args = { SWITCH("setuid", "0", "1") } },
	[OP_KILL] = { "kill", CAN_FAIL | PRIVILEGED, .in_c = "kill_task($0)", .args = { ACTOR } },
	[OP_STOP] = { "stop", CAN_FAIL | PRIVILEGED, .in_c = "stop_task($0)", .args = { ACTOR } },
	[OP_CONTINUE] = { "continue", CAN_FAIL | PRIVILEGED, .in_c = "kill($0, SIGCONT)",
		.args = { ACTOR } },
	[OP_TRY_FORK] = { "try_fork", CAN_FAIL, .in_c = "try_fork()" },
	[OP_MOVE] = { "move", CAN_FAIL | RACES_TAMELY, BIT(FEATURE_SECOND_CPU),
		.in_c = "move_to_cpu($0)", .args = { NUMBER("cpu", 0, 1) } },
	[OP_JOIN] = { "join", CAN_FAIL | PRIVILEGED, BIT(FEATURE_CGROUPS),
		.in_c = "join_cgroup($0)", .args = { CHOICE("cgroup", cgroup_choices) } },
	[OP_MAKE_CGROUP] = { "make_cgroup", PRIVILEGED, BIT(FEATURE_CGROUPS),
		.in_c = "make_cgroup_in($0)", .args = { CHOICE("cgroup", cgroup_choices) } },
	[OP_DROP_PRIVILEGE] = { "drop_privilege", CAN_FAIL | PRIVILEGED, BIT(FEATURE_OTHER_USERS),
		.in_c = "drop_privilege()" },

	[OP_PARANOID] = { "paranoid", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE,
		.in_c = "set_paranoid($0)", .args = { NUMBER("level", -1, 3) } },
	[OP_SAMPLE_RATE] = { "sample_rate", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE,
		.in_c = "set_sample_rate($0)", .args = { NUMBER("samples a second", 1, 100000) } },
	[OP_HOTPLUG] = { "hotplug", CAN_FAIL | PRIVILEGED | CHANGES_MACHINE, BIT(FEATURE_HOTPLUG),
		.in_c = "set_second_cpu_online($0)", .args = { NUMBER("online", 0, 1) } },
};
// clang-format on
