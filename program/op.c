#include "program/op.h"

#include <linux/bpf.h>
#include <linux/hw_breakpoint.h>

struct op op_new(enum op_kind kind, int actor)
{
	struct op op = { .kind = (uint8_t)kind, .actor = (uint8_t)actor };

	for (int i = 0; i < MAX_ARGS; i++)
		op.arg[i] = op_specs[kind].args[i].usual;
	return op;
}

struct op op_with(enum op_kind kind, int actor, int64_t argument)
{
	struct op op = op_new(kind, actor);

	op.arg[0] = argument;
	return op;
}

uint64_t op_needs(const struct op *op)
{
	static const uint64_t source_needs[SOURCES] = {
		[SOURCE_BREAKPOINT] = BIT(FEATURE_BREAKPOINTS),
		[SOURCE_TRACEPOINT] = BIT(FEATURE_TRACEPOINTS),
		[SOURCE_KPROBE] = BIT(FEATURE_KPROBES),
		[SOURCE_UPROBE] = BIT(FEATURE_UPROBES),
		[SOURCE_TEST_AUX] = BIT(FEATURE_TEST_PMU),
		[SOURCE_HARDWARE] = BIT(FEATURE_COUNTERS),
	};
	static const struct {
		enum op_kind kind;
		int arg, value;
		enum feature needs;
	} arguments[] = {
		{ OP_ID, ARG_VALUE, true, FEATURE_COMPAT },
		{ OP_ACCESS, ACCESS_BY, ACCESS_COMPAT, FEATURE_COMPAT },
		{ OP_SET_BPF, SET_BPF_LINK, true, FEATURE_BPF_LINKS },
		{ OP_MAP_FILE, FILE_OVERLAY, true, FEATURE_OVERLAYFS },
		{ OP_FORK, FORK_PID_NAMESPACE, true, FEATURE_NAMESPACES },
		{ OP_DROP_PRIVILEGE, 0, KEEPS_USER_NAMESPACE, FEATURE_NAMESPACES },
		{ OP_MOVE, 0, 2, FEATURE_THIRD_CPU },
	};
	uint64_t needs = op_spec(op)->needs;

	for_each_in_array(each, arguments)
		if (op->kind == each->kind && op->arg[each->arg] == each->value)
			needs |= BIT(each->needs);
	if (op->kind != OP_OPEN)
		return needs;
	return source_needs[op->arg[OPEN_SOURCE]] |
	       (op->arg[OPEN_CGROUP] == NONE ? 0 : BIT(FEATURE_CGROUPS)) |
	       (is_appended(op) ? BIT(FEATURE_TRACEPOINTS) : 0) |
	       (counts_pulses(op) ? BIT(FEATURE_TEST_PMU) : 0);
}

bool is_place(const char *name)
{
	size_t caller = strspn(name, NAME_LETTERS ".");
	size_t function = name[caller] == '/' ? strspn(name + caller + 1, NAME_LETTERS ".") : 0;

	return caller && function && !name[caller + 1 + function] && strlen(name) < NAME_SIZE;
}

struct call_site call_site_of(const struct op *hold)
{
	size_t length = strcspn(hold->name, "/");
	struct call_site place = { .function = hold->name + length + (hold->name[length] == '/') };

	memcpy(place.caller, hold->name, length);
	return place;
}

bool ring_is_read_in_place(const struct op *open, const struct op *mmap)
{
	return open->attr.is.write_backward || mmap->arg[MMAP_READ_ONLY];
}

bool counter_is_own(const struct op *open, int actor)
{
	int64_t target = open->arg[OPEN_TARGET];

	return open->arg[OPEN_CPU] == NONE &&
	       (target == TARGET_SELF ? open->actor : target) == actor;
}

const struct symbol *bpf_type_for(const struct op *open)
{
	static const struct symbol perf_event = SYMBOL(BPF_PROG_TYPE_, PERF_EVENT),
				   tracepoint = SYMBOL(BPF_PROG_TYPE_, TRACEPOINT),
				   kprobe = SYMBOL(BPF_PROG_TYPE_, KPROBE);

	if (!open || !source_is_tracing((enum source)open->arg[OPEN_SOURCE]))
		return &perf_event;
	return open->arg[OPEN_SOURCE] == SOURCE_TRACEPOINT ? &tracepoint : &kprobe;
}

bool is_marker(const struct op *open)
{
	return open->arg[OPEN_SOURCE] == SOURCE_UPROBE && open->arg[OPEN_WATCH] &&
	       !is_appended(open);
}

bool is_address_filter(const struct op *open, const struct op *set_filter)
{
	return open && open->arg[OPEN_SOURCE] == SOURCE_TEST_AUX &&
	       set_filter->arg[ARG_VALUE] != FILTER_MALFORMED;
}

bool cgroup_contains(enum cgroup outer, int inner)
{
	return (int)outer == inner ||
	       (outer == CGROUP_A && (inner == CGROUP_A_B || inner == CGROUP_A_C));
}

union event_attr op_attr(const struct op *open, const struct op *modify)
{
	enum source source = (enum source)open->arg[OPEN_SOURCE];
	union event_attr attr = open->attr;

	if (source_is_software(source)) {
		attr.is.type = PERF_TYPE_SOFTWARE;
		attr.is.config = source;
	} else if (source == SOURCE_TRACEPOINT) {
		attr.is.type = PERF_TYPE_TRACEPOINT;
	} else if (source == SOURCE_BREAKPOINT) {
		attr.is.type = PERF_TYPE_BREAKPOINT;
		attr.is.bp_type = attr.is.bp_type ?: HW_BREAKPOINT_W;
		attr.is.bp_len = attr.is.bp_len ?: HW_BREAKPOINT_LEN_8;
	}
	if (!attr.is.size) {
		attr.is.size = ATTR_USUAL_SIZE;
		for (uint32_t word = ATTR_USUAL_SIZE / 8; word < ATTR_WORDS; word++)
			if (attr.word[word])
				attr.is.size = 8 * (word + 1);
		attr.is.size = MAX(attr.is.size, (uint32_t)raw_size(open));
	}
	if (modify) {
		attr.is.disabled = modify->arg[MODIFY_DISABLED] != 0;
		attr.is.bp_len = (uint64_t)modify->arg[MODIFY_LENGTH];
		attr.is.sig_data = (uint64_t)modify->arg[MODIFY_SIG_DATA];
		attr.is.bp_type = (uint32_t)modify->arg[MODIFY_TYPE] ?: attr.is.bp_type;
	}
	return attr;
}

union event_attr op_encoded_attr(const struct features *features, const struct op *open,
				 const struct op *modify)
{
	union event_attr attr = op_attr(open, modify);

	if (open->arg[OPEN_SOURCE] == SOURCE_HARDWARE)
		catalog_encode(catalog_find(features->catalog, open->name), &attr);
	return attr;
}

size_t raw_size(const struct op *op)
{
	size_t size = 0;

	for_each_raw_field(field, op) size = MAX(size, (size_t)field->offset / 64 * 8 + 8);
	return size;
}
