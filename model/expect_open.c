/* How perf_event_open may end. The kernel is free to report any one of several faults. */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "model/hook.h"

struct request {
	struct model *model;
	const struct op *op;
	struct event event;
	struct expectation *expectation;
	const struct event *leader; /* of the group that it asks to join, or NULL */
};

static void doubt_if(bool condition, struct request *request)
{
	request->expectation->is_unknown |= condition;
}

/*
 * A bit that nobody has published may mean something to a newer kernel. The last one of each word
 * is the exception: it will not be reached.
 */
static void check_bits(struct request *request, uint64_t bits, uint64_t known, uint64_t published)
{
	refuse_if(bits & ((published & ~known) | BIT(63)), request->expectation,
		  "an unknown bit is set");
	doubt_if(bits & ~published & ~BIT(63), request);
}

static void check_struct(struct request *request)
{
	const struct features *features = request->model->features;
	struct features published = features_assumed();
	union event_attr attr = op_encoded_attr(features, request->op, NULL);

	if (attr.is.size < PERF_ATTR_SIZE_VER0 || attr.is.size > features->page_size)
		must_fail(request->expectation, E2BIG, "attr.size is out of range");
	for (uint32_t word = 0; word < ATTR_WORDS && 8 * word < attr.is.size; word++) {
		if (attr.word[word] && UINT64_C(8) * word >= features->attr_size)
			must_fail(request->expectation, E2BIG,
				  "a field that the kernel lacks is set");
		else
			doubt_if(attr.word[word] && 8 * word >= ATTR_NEWEST_SIZE, request);
	}
	doubt_if(attr.is.size % 8, request);
	doubt_if(attr.is.aux_action || attr.is.reserved_4, request);
	refuse_if(request->event.attr.reserved_2, request->expectation, "a reserved field is set");
	check_bits(request, attr.word[ATTR_FLAGS_WORD], features->attr_flags, published.attr_flags);
	check_bits(request, attr.is.sample_type, features->sample_types, published.sample_types);
	check_bits(request, attr.is.read_format, features->read_formats, published.read_formats);
	check_bits(request, (uint64_t)request->op->arg[OPEN_FLAGS], features->open_flags,
		   published.open_flags);
}

static void check_registers(struct request *request, uint64_t type, uint64_t mask)
{
	enum {
		ON_EVERY_ARCHITECTURE = 0x1ff
	};

	refuse_if(request->event.attr.sample_type & type && !mask, request->expectation,
		  "no register is named");
	/* Which SIMD registers there are is up to the CPU and the PMU. */
	doubt_if(request->event.attr.sample_type & type &&
			 request->event.attr.sample_simd_regs_enabled,
		 request);
	/* has_extended_regs() looks at the masks even if no sample would hold them. */
	doubt_if(mask > ON_EVERY_ARCHITECTURE, request);
}

static void check_sampling(struct request *request)
{
	const struct perf_attr *attr = &request->event.attr;
	struct expectation *expectation = request->expectation;
	uint64_t type = attr->sample_type;

	if (attr->freq)
		expect_frequency(request->model, expectation, attr->sample_freq);
	else
		refuse_if(attr->sample_period >> 63, request->expectation,
			  "the period is out of range");
	refuse_if((type & PERF_SAMPLE_WEIGHT_TYPE) == PERF_SAMPLE_WEIGHT_TYPE, request->expectation,
		  "the two kinds of weight exclude each other");
	refuse_if(attr->inherit && type & PERF_SAMPLE_READ &&
			  !(type & PERF_SAMPLE_TID &&
			    offers(request->model->features, FEATURE_INHERITED_SAMPLE_READ)),
		  request->expectation, "an inherited event cannot sample its count like this");
	refuse_if(type & PERF_SAMPLE_STACK_USER &&
			  (attr->sample_stack_user % 8 || attr->sample_stack_user >= UINT16_MAX),
		  request->expectation, "the stack dump's size is invalid");
	check_registers(request, PERF_SAMPLE_REGS_USER, attr->sample_regs_user);
	check_registers(request, PERF_SAMPLE_REGS_INTR, attr->sample_regs_intr);
	if (type & PERF_SAMPLE_CALLCHAIN && attr->sample_max_stack)
		expect_limit(request->model, expectation,
			     attr->sample_max_stack > request->model->sysctls[SYSCTL_MAX_STACK],
			     EOVERFLOW, "the call chain would be too deep");
	if (type & PERF_SAMPLE_CGROUP && !offers(request->model->features, FEATURE_CGROUPS))
		may_fail(expectation, EINVAL);
	/* What an event may do with its leader's AUX area is not followed. */
	doubt_if(request->leader && request->leader->source == SOURCE_TEST_AUX &&
			 (attr->aux_output || attr->aux_sample_size),
		 request);
	doubt_if(request->event.source == SOURCE_TEST_AUX && is_sampling(&request->event), request);
	if (request->event.source < SOURCE_HARDWARE && !expectation->is_unknown &&
	    (type & PERF_SAMPLE_BRANCH_STACK || attr->aux_output || attr->aux_sample_size)) {
		must_fail(expectation, EOPNOTSUPP, "only hardware has branch stacks and AUX data");
		may_fail(expectation, EINVAL);
	}
}

static void check_flags(struct request *request)
{
	const struct perf_attr *attr = &request->event.attr;

	refuse_if(attr->inherit_thread && !attr->inherit, request->expectation,
		  "inherit_thread needs inherit");
	refuse_if(attr->remove_on_exec && attr->enable_on_exec, request->expectation,
		  "an exec cannot both enable and remove");
	refuse_if(attr->sigtrap && (!attr->remove_on_exec || request->event.task == NONE),
		  request->expectation, "sigtrap needs remove_on_exec and a task");
	if (!attr->use_clockid)
		return;
	refuse_if(!symbol_valued(clock_choices, attr->clockid), request->expectation,
		  "the clock is unsupported");

	/* Only these two can be read in an NMI, from which some sources may be called. */
	if (attr->clockid != CLOCK_MONOTONIC && attr->clockid != CLOCK_MONOTONIC_RAW &&
	    !source_is_software(request->event.source))
		may_fail(request->expectation, EINVAL);
}

static void check_target(struct request *request)
{
	const struct event *event = &request->event;
	const struct model *model = request->model;

	refuse_if(event->cpu < NONE || event->cpu >= (int)model->features->cpus,
		  request->expectation, "there is no such CPU");
	refuse_if(event->task == NONE && event->cpu == NONE, request->expectation,
		  "an event needs a task or a CPU");
	if (event->task != NONE && !(model->task_set.alive & BIT(event->task)))
		must_fail(request->expectation, ESRCH, "the task is gone");
	if (event->task == NONE && event->cpu == 1 && model->second_cpu_is_offline)
		must_fail(request->expectation, ENODEV, "the CPU is offline");
}

static void check_leader(struct request *request, const struct event *leader)
{
	const struct event *event = &request->event;
	const struct perf_attr *attr = &event->attr;

	request->leader = leader;
	refuse_if(leader->leader, request->expectation, "a member cannot lead");
	refuse_if(attr->pinned || attr->exclusive, request->expectation,
		  "only a leader can be pinned or exclusive");
	refuse_if(attr_clock(&leader->attr) != attr_clock(attr), request->expectation,
		  "a group has one clock");
	refuse_if(leader->cpu != event->cpu, request->expectation, "a group has one CPU");
	refuse_if(event->task != NONE && leader->attr.inherit != attr->inherit,
		  request->expectation, "a group is inherited as a whole");
	refuse_if(event->cgroup != NONE && leader->cgroup != event->cgroup, request->expectation,
		  "a group has one cgroup");
	doubt_if(leader->cgroup != event->cgroup, request);

	/* The leader may by now be in the context of any task that inherited it. */
	if (leader->is_context_swapped && event->task != NONE) {
		may_fail(request->expectation, EINVAL);
		doubt_if(leader->task != event->task, request);
		return;
	}
	refuse_if(leader->task != event->task, request->expectation, "a group has one task");
	doubt_if(leader->original_is_gone != NO && !request->expectation->must_fail, request);
}

static void check_group(struct request *request)
{
	const struct op *op = request->op;
	struct event *other = model_event(request->model, op->actor, op->arg[OPEN_GROUP]);
	uint64_t flags = (uint64_t)op->arg[OPEN_FLAGS];

	if (op->arg[OPEN_GROUP] == NONE)
		return;
	if (!other) {
		must_fail(request->expectation, EBADF, "the leader's descriptor is closed");
		return;
	}
	doubt_if(other->is_opaque || event_is_foreign(other), request);
	if (other->original_is_gone == YES &&
	    ask_bugs(request->model, REFUSES_LEADER, other, op->actor, YES) == YES)
		must_fail(request->expectation, ENODEV, "the leader has left its task");
	else if (other->original_is_gone != NO)
		may_fail(request->expectation, ENODEV);
	if (flags & PERF_FLAG_FD_OUTPUT)
		expect_output(&request->event, other, request->expectation);
	if (!(flags & PERF_FLAG_FD_NO_GROUP))
		check_leader(request, other);
}

/* As max_bp_pinned_slots(): a task's breakpoints and a CPU's add up wherever they may meet. */
static uint64_t slots_surely_taken(const struct model *model, const struct event *event)
{
	uint64_t most = 0;

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		uint64_t by_cpu = 0, by_task[MAX_ACTORS] = { 0 };

		if (event->cpu != NONE && event->cpu != cpu)
			continue;
		for_each_event(other, model)
			if (other->source == SOURCE_BREAKPOINT && !other->is_raw &&
			    (other->cpu == NONE || other->cpu == cpu) &&
			    other->original_is_gone == NO && event_workload(other) != OP_KINDS &&
			    !((watches_code(other) || watches_code(event)) &&
			      is_arm64(model->features)))
				++*(other->task == NONE ? &by_cpu : &by_task[other->task]);
		for (int task = 0; task < MAX_ACTORS; task++)
			if (event->task == NONE || event->task == task)
				most = MAX(most, by_cpu + by_task[task]);
	}
	return most;
}

static bool is_guarded(struct request *request, enum question question)
{
	return ask_bugs(request->model, question, NULL, request->op->actor, YES) == YES;
}

static void check_breakpoint(struct request *request)
{
	const struct event *event = &request->event;
	const struct model *model = request->model;
	uint64_t length = event->attr.bp_len, anywhere = 0;
	bool is_malformed = event->attr.bp_type == HW_BREAKPOINT_INVALID || length == 9;
	uint64_t offset = watches_code(event) ? 0 : event->attr.bp_addr;
	/* x86 asks for alignment besides. */
	bool is_astride =
		length <= 8 && offset + length > 8 && is_guarded(request, REFUSES_ASTRIDE);

	refuse_if(is_malformed, request->expectation, "no breakpoint has that type or length");
	refuse_if(is_astride, request->expectation, "a breakpoint lies within one word");
	/* x86 cannot watch loads alone. An instruction's length is the architecture's to choose. */
	refuse_if(event->attr.bp_type == HW_BREAKPOINT_R && !is_arm64(model->features) &&
			  !is_any_kernel(model->features),
		  request->expectation, "x86 has no breakpoint for reads alone");
	if (event->attr.bp_type == HW_BREAKPOINT_R && is_any_kernel(model->features))
		may_fail(request->expectation, EINVAL);
	doubt_if(!is_malformed && !is_astride &&
			 (offset || event_workload(event) == OP_KINDS || count_bits(length) != 1 ||
			  length > 8 || (watches_code(event) && length != 8)),
		 request);
	for_each_event(other, model)
		anywhere += other->source == SOURCE_BREAKPOINT ? other->children_ever : 0;
	expect_limit(model, request->expectation,
		     slots_surely_taken(model, event) >= model->features->breakpoint_slots, ENOSPC,
		     "every breakpoint slot is taken");
	if (anywhere >= model->features->breakpoint_slots || model->lingering.count)
		may_fail(request->expectation, ENOSPC);
}

static void check_source(struct request *request)
{
	const struct event *event = &request->event;
	const struct features *features = request->model->features;

	if (event->source == SOURCE_BREAKPOINT)
		check_breakpoint(request);
	if (event->source == SOURCE_HARDWARE)
		expect_hardware(request->model, event, request->leader, request->expectation);
	if (source_is_software(event->source) && !(features->software_events & BIT(event->source)))
		must_fail(request->expectation, ENOENT, "the kernel has no such event");
	doubt_if(event_is_foreign(event) || op_needs(request->op) & ~features->offered, request);
	doubt_if(source_is_tracing(event->source) && event->attr.config > 1, request);
	doubt_if(is_named_kprobe(request->op), request);
	doubt_if(event->source == SOURCE_TRACEPOINT && event_workload(event) != OP_CALL &&
			 !strstr(features->tracepoints, event->open.name),
		 request);
}

static void deny_if(bool condition, struct request *request, const char *reason)
{
	if (condition)
		must_fail(request->expectation, EACCES, reason);
}

/* Counts and samples are not the only way to learn of the kernel. */
static bool tells_of_kernel(struct request *request)
{
	const struct perf_attr *attr = &request->event.attr;
	bool has_callchain =
		attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_kernel;

	return !attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR ||
	       (attr->text_poke && is_guarded(request, GUARDS_TEXT_POKE)) ||
	       (has_callchain && is_guarded(request, GUARDS_CALLCHAIN));
}

static void check_privilege(struct request *request)
{
	const struct event *event = &request->event;
	const struct perf_attr *attr = &event->attr;
	const struct task_set *task_set = &request->model->task_set;
	int64_t level = request->model->paranoid;
	uint64_t type = attr->sample_type;
	bool is_stranger = event->task != NONE &&
			   task_set->process[event->task] != task_set->process[request->op->actor];

	request->expectation->is_about_privilege = true;
	/* Kernels differ on whether CAP_PERFMON is enough for these. */
	if (request->model->actors[request->op->actor].has_perfmon) {
		if (level > 2 || event->source == SOURCE_UPROBE || (is_stranger && attr->sigtrap))
			may_fail(request->expectation, EACCES);
		return;
	}
	deny_if(level > 2 && offers(request->model->features, FEATURE_PARANOID_3), request,
		"level 3 refuses every unprivileged open");
	deny_if(level > 1 && tells_of_kernel(request), request,
		"level 2 refuses to measure the kernel");
	deny_if(level > 0 && event->task == NONE, request, "level 1 refuses CPU-wide events");
	deny_if(attr->namespaces || event->source == SOURCE_KPROBE ||
			event->source == SOURCE_UPROBE,
		request, "probes and namespace records take privilege");
	deny_if(is_stranger && task_set->alive & ~task_set->unprivileged & BIT(MAX(event->task, 0)),
		request, "the task belongs to another user");
	if (is_stranger || attr->type == PERF_TYPE_RAW || type & PERF_SAMPLE_BRANCH_STACK)
		may_fail(request->expectation, EACCES);
	if (level > -1 && event->source == SOURCE_TRACEPOINT && type & PERF_SAMPLE_RAW)
		may_fail(request->expectation, EPERM);
}

void expect_open(struct model *model, const struct op *op, struct expectation *expectation)
{
	struct request request = { model, op, event_from(model, op), expectation, NULL };

	/* A raw field may mean anything, but only a valid target and group can be followed. */
	if (request.event.is_raw) {
		check_target(&request);
		check_group(&request);
		expectation->is_unknown = true;
		return;
	}
	check_struct(&request);
	check_flags(&request);
	check_target(&request);
	check_group(&request);
	check_sampling(&request);
	check_source(&request);
	if (model->task_set.unprivileged & BIT(op->actor))
		check_privilege(&request);
}
