/* perf_event_open's arguments, as an `open` that names no address, pid or descriptor. */
#include <linux/hw_breakpoint.h>
#include <stdio.h>

#include "replay/import/builder.h"

#define INVALID_BREAKPOINT_LENGTH 9
#define GUESSED_PERIOD 1000000
#define PROBE_MOVED "the probe is set on the function of `call`"

/* The kernel reads no field beyond the size, and takes 0 for the first published one. */
static void settle_size(union event_attr *attr)
{
	uint32_t size = attr->is.size ?: PERF_ATTR_SIZE_VER0;

	if (size >= PERF_ATTR_SIZE_VER0 && size < sizeof(*attr))
		memset((char *)attr + size, 0, sizeof(*attr) - size);
	attr->is.size = size == ATTR_USUAL_SIZE ? 0 : size;
}

static void make_breakpoint(struct builder *builder, struct op *op, bool is_abridged)
{
	struct perf_attr *attr = &op->attr.is;

	op->arg[OPEN_SOURCE] = SOURCE_BREAKPOINT;
	op->arg[OPEN_WATCH] = variable_at(builder, attr->bp_addr);
	attr->config = attr->bp_addr = 0;
	/* In a program, zeroes stand for a write of 8 bytes. */
	if (is_abridged || (attr->bp_type == HW_BREAKPOINT_W && attr->bp_len == 8)) {
		attr->bp_type = attr->bp_len = 0;
	} else {
		attr->bp_type = attr->bp_type ?: HW_BREAKPOINT_INVALID;
		attr->bp_len = attr->bp_len ?: INVALID_BREAKPOINT_LENGTH;
	}
}

static void make_tracepoint(struct builder *builder, struct op *op)
{
	const char *name = label_of(builder, FILE_TRACEPOINT_ID, op->attr.is.config);

	if (!name) {
		call_changed(builder,
			     "the tracepoint goes by its id, which varies between kernels");
		return;
	}

	struct probe probe = probe_behind(builder, name);
	op->arg[OPEN_SOURCE] = probe.source;
	op->attr.is.config = probe.is_on_return;
	snprintf(op->name, sizeof(op->name), "%s",
		 probe.source == SOURCE_TRACEPOINT ? name : probe.function);
	if (!op->name[0])
		call_changed(builder, PROBE_MOVED);
}

static void make_dynamic(struct builder *builder, struct op *op)
{
	struct perf_attr *attr = &op->attr.is;
	const char *name = label_of(builder, FILE_PMU_TYPE, attr->type);

	if (name && !is_named(name, "kprobe") && !is_named(name, "uprobe")) {
		op->arg[OPEN_SOURCE] = SOURCE_PMU;
		snprintf(op->name, sizeof(op->name), "%s", name);
		return;
	}
	/* In the guest any type may be a probe's, whose config1 and config2 are addresses. */
	attr->config1 = attr->config2 = 0;
	if (name) {
		op->arg[OPEN_SOURCE] = symbol_named(source_choices, name)->value;
		call_changed(builder, PROBE_MOVED);
	} else {
		call_changed(builder,
			     "the PMU goes by its type, which varies between kernels; config1 and "
			     "config2 are 0");
	}
}

static void choose_source(struct builder *builder, struct op *op, bool is_abridged)
{
	struct perf_attr *attr = &op->attr.is;

	op->arg[OPEN_SOURCE] = SOURCE_RAW;
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < SOURCE_BREAKPOINT) {
		op->arg[OPEN_SOURCE] = (int64_t)attr->config;
		attr->config = 0;
	} else if (attr->type == PERF_TYPE_BREAKPOINT) {
		make_breakpoint(builder, op, is_abridged);
	} else if (attr->type == PERF_TYPE_TRACEPOINT) {
		make_tracepoint(builder, op);
	} else if (attr->type >= PERF_TYPE_MAX) {
		make_dynamic(builder, op);
	}
	if (op->arg[OPEN_SOURCE] != SOURCE_RAW)
		attr->type = 0;
}

static bool choose_cgroup(struct builder *builder, struct op *op, int fd)
{
	const struct descriptor *folder = descriptor_of(builder, fd);
	char unseen[32];

	if (folder && folder->kind == FILE_CGROUP) {
		op->arg[OPEN_CGROUP] = cgroup_at(builder, folder->label);
	} else if (builder->call.outcome == OUTCOME_SUCCESS) {
		snprintf(unseen, sizeof(unseen), "descriptor %d", fd);
		op->arg[OPEN_CGROUP] = cgroup_at(builder, unseen);
	} else {
		call_left_out(builder, "no operation passes a cgroup that is none");
		return false;
	}
	return true;
}

static bool choose_target(struct builder *builder, struct op *op, int pid)
{
	int actor = actor_of(builder, pid);

	if (pid == 0 || pid == -1) {
		op->arg[OPEN_TARGET] = pid ? TARGET_ALL : TARGET_SELF;
		return true;
	}
	if (actor == NONE && builder->call.outcome == OUTCOME_SUCCESS) {
		if (!task_is_known(builder, pid))
			actor = build_task(builder, pid, false);
		call_changed(builder, STAND_IN);
	} else if (actor == NONE && pid >= FIRST_MADE_UP && !descriptor_of(builder, pid)) {
		call_changed(builder, STAND_IN);
	} else if (actor == NONE) {
		call_left_out(builder, "no operation passes the pid of no task");
		return false;
	}
	op->arg[OPEN_TARGET] = actor == NONE ? TARGET_SELF : actor;
	return true;
}

static int64_t choose_cpu(struct builder *builder, int cpu)
{
	const struct arg_spec *spec = &op_specs[OP_OPEN].args[OPEN_CPU];

	/* Otherwise it may have been no CPU there, as it is none here. */
	if (cpu < 2 || builder->call.outcome != OUTCOME_SUCCESS)
		return MIN(MAX(cpu, spec->least), spec->most);
	call_changed(builder, CPU_FOLDED);
	return cpu % 2;
}

static int64_t choose_group(struct builder *builder, int fd)
{
	int event = event_of(builder, fd);

	if (event != NONE || fd == -1)
		return event;
	if (builder->call.outcome != OUTCOME_SUCCESS)
		return UNOPENED_EVENT;
	call_changed(builder, "the group's leader is missing, so it stands alone");
	builder->call.is_guess = true;
	return NONE;
}

void build_open(struct builder *builder, const struct foreign_open *open)
{
	struct op op = op_new(OP_OPEN, builder->call.actor);
	int fd = (int)builder->call.result;

	if (!(open->flags & PERF_FLAG_PID_CGROUP ? choose_cgroup(builder, &op, open->pid)
						 : choose_target(builder, &op, open->pid)))
		return;
	/* A number is given out again only after a close, even if the trace shows none. */
	if (!call_failed(builder))
		build_close(builder, fd, fd);
	op.actor = (uint8_t)builder->call.actor;
	op.attr = open->attr;
	settle_size(&op.attr);
	choose_source(builder, &op, open->is_abridged);
	op.arg[OPEN_CPU] = choose_cpu(builder, open->cpu);
	op.arg[OPEN_GROUP] = choose_group(builder, open->group_fd);
	op.arg[OPEN_FLAGS] = (int64_t)(open->flags & ~PERF_FLAG_PID_CGROUP);
	op.arg[ARG_EVENT] = unused_event(builder);
	builder->call.is_guess |= open->lacks_period;
	if (open->lacks_period && open->attr.is.type < PERF_TYPE_MAX)
		op.attr.is.sample_period = GUESSED_PERIOD;
	if (open->lacks_period)
		call_changed(
			builder,
			"the period, sample_type, read_format and every flag are missing: use strace -v. "
			"The period is guessed");
	else if (open->is_abridged)
		call_changed(builder,
			     "the fields from wakeup_events on are missing: use strace -v");
	if (op.arg[ARG_EVENT] == NONE || !build_op(builder, &op))
		return;
	builder->scene.has_events = builder->has_opened = true;

	/* What failed there may succeed here, and must not linger. */
	if (call_failed(builder)) {
		build_simple(builder, OP_CLOSE, op.arg[ARG_EVENT], 0);
		return;
	}

	bool closes_on_exec = open->flags & PERF_FLAG_FD_CLOEXEC;
	descriptor_add(builder, &(struct descriptor){ .fd = fd,
						      .kind = FILE_EVENT,
						      .event = (int)op.arg[ARG_EVENT],
						      .closes_on_exec = closes_on_exec,
						      .event_closes_on_exec = closes_on_exec });
}
