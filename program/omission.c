#include "program/omission.h"

#include "program/raw.h"

const struct omission_spec omission_specs[OMISSIONS] = {
	[OMIT_HOTPLUG] = { "hotplug", "no CPU goes offline: others are using it",
			   BIT(FEATURE_HOTPLUG) },
	[OMIT_SYSCTLS] = { "sysctls",
			   "no sysctls, mounts, fail_nth, replug, holds, named kprobes, appended uprobes or KCOV: they change the machine's settings",
			   BIT(FEATURE_PARANOID_3) | BIT(FEATURE_FAIL_NTH) | BIT(FEATURE_KCOV) |
				   BIT(FEATURE_KCOV_COMPARISONS) | BIT(FEATURE_TEXT_POKES) |
				   BIT(FEATURE_OVERLAYFS) | BIT(FEATURE_REPLUG) |
				   BIT(FEATURE_HOLDS) },
	[OMIT_CPU_WIDE] = { "cpu-wide",
			    "no events on a whole CPU: they would count and sample other people's processes",
			    0 },
	[OMIT_CGROUPS] = { "cgroups", "no cgroup events: the machine's cgroup tree is left alone",
			   BIT(FEATURE_CGROUPS) },
	[OMIT_BPF_FILTERS] = { "bpf-filters",
			       "no SET_BPF or QUERY_BPF: a tracepoint's programs filter everyone's events",
			       BIT(FEATURE_BPF) | BIT(FEATURE_BPF_LINKS) },
	[OMIT_RESOURCES] = { "resources",
			     "call.release is silent: it takes every breakpoint slot to count them",
			     0 },
	[OMIT_USER_CHANGES] = { "user-changes",
				"no drop_privilege or exec setuid: they act as a user who may be real",
				BIT(FEATURE_OTHER_USERS) },
	[OMIT_KNOWN_CRASHES] = { "known-crashes", "no program that is known to make a kernel warn",
				 0 },
	[OMIT_FREE_COUNTERS] = { "free-counters",
				 "no claim that a hardware event gets a counter: others may hold them",
				 0 },
	[OMIT_PRIVILEGE] = { "privilege",
			     "no kill, stop, bpf_read, kprobes or uprobes: they take root",
			     BIT(FEATURE_BPF_READ) | BIT(FEATURE_KPROBES) | BIT(FEATURE_UPROBES) |
				     BIT(FEATURE_NAMESPACES) },
	[OMIT_CALL_TRACEPOINTS] = { "tracepoints",
				    "no tracepoint events: tracefs cannot be read, or another's BPF program filters them",
				    BIT(FEATURE_TRACEPOINTS) },
	[OMIT_KERNEL_LOG] = { "kernel-log",
			      "warnings and oopses go unnoticed: /dev/kmsg cannot be read", 0 },
	[OMIT_RAW] = { "raw",
		       "no field by its offset, and no ioctl by its number: nothing says what they do",
		       0 },
};

uint64_t features_withheld(const struct features *features)
{
	uint64_t withheld = 0;

	for_each_bit(omission, features->host_omits & (BIT(OMISSIONS) - 1))
		withheld |= omission_specs[omission].features;
	return withheld;
}

uint64_t features_lacking(const struct features *features)
{
	const uint64_t of_counters = BIT(FEATURE_USER_READS) | BIT(FEATURE_USER_TIME) |
				     BIT(FEATURE_ROTATION) | BIT(FEATURE_STEADY_COUNTERS);
	uint64_t lacking = (BIT(FEATURE_COUNT) - 1) & ~features->offered &
			   ~features_withheld(features) & ~FEATURE_WAYS;

	if (!offers(features, FEATURE_KCOV))
		lacking &= ~BIT(FEATURE_KCOV_COMPARISONS);
	if (!offers(features, FEATURE_TEST_PMU))
		lacking &= ~BIT(FEATURE_REPLUG);
	return offers(features, FEATURE_COUNTERS) ? lacking : lacking & ~of_counters;
}

/* By its number or its name in sysfs, it could be a probe, a breakpoint or a tracepoint. */
static bool may_name_address(const struct op *op)
{
	const struct perf_attr *attr = &op->attr.is;

	return op->kind == OP_OPEN &&
	       (op->arg[OPEN_SOURCE] == SOURCE_PMU || op->arg[OPEN_SOURCE] == SOURCE_RAW) &&
	       (attr->config1 || attr->config2 || attr->type == PERF_TYPE_TRACEPOINT ||
		strcmp(op->name, "tracepoint") == 0);
}

static bool falls_under(const struct op *op, enum omission omission)
{
	switch (omission) {
	case OMIT_SYSCTLS:
		return op_is(op, CHANGES_MACHINE) || is_named_kprobe(op) || is_appended(op);
	case OMIT_CPU_WIDE:
		return op->kind == OP_OPEN && op->arg[OPEN_TARGET] == TARGET_ALL;
	case OMIT_CGROUPS: /* the flag would make a descriptor of the pid */
		return op->kind == OP_OPEN && op->arg[OPEN_FLAGS] & (int64_t)PERF_FLAG_PID_CGROUP;
	case OMIT_RESOURCES:
		return op->kind == OP_RESOURCES;
	case OMIT_USER_CHANGES:
		return op->kind == OP_EXEC && op->arg[0];
	case OMIT_PRIVILEGE:
		return op_is(op, PRIVILEGED);
	case OMIT_RAW:
		return op_is_raw(op) || may_name_address(op);
	default:
		return false;
	}
}

int op_omission(const struct features *features, const struct op *op)
{
	for_each_bit(omission, features->host_omits & (BIT(OMISSIONS) - 1))
		if (op_needs(op) & omission_specs[omission].features ||
		    falls_under(op, (enum omission)omission))
			return omission;
	return NONE;
}
