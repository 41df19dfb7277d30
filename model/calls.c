/*
 * Each call on an open event: how it may end, in expect_on_event(), and what it changes, in
 * control_event(). One that has a case in neither must succeed, and changes nothing.
 */
#include <errno.h>
#include <string.h>

#include "model/hook.h"

static void expect_set_output(struct model *model, const struct op *op, struct event *event,
			      struct expectation *expectation)
{
	struct event *output = model_event(model, op->actor, op->arg[ARG_VALUE]);

	refuse_if(is_mapped(event), expectation, "a mapped event cannot be redirected");
	if (output)
		expect_output(event, output, expectation);
	else if (op->arg[ARG_VALUE] != NONE)
		must_fail(expectation, EBADF, "the other descriptor is closed");
}

static void expect_period(struct model *model, struct event *event, uint64_t value,
			  struct expectation *expectation)
{
	bool is_frequency = event->attr.freq;

	refuse_if(!is_sampling(event), expectation, "only a sampling event has a period");
	refuse_if(!value || value & BIT(63), expectation, "a period is from 1 to 2^63 - 1");
	if (is_frequency)
		expect_frequency(model, expectation, value);
	if (event->encoding && !is_frequency && value < SHORTEST_HARDWARE_PERIOD)
		may_fail(expectation, EINVAL);
}

static bool lacks_perfmon(const struct model *model, int actor)
{
	return model->task_set.unprivileged & BIT(actor) && !model->actors[actor].has_perfmon;
}

static void expect_filter(struct model *model, const struct op *op, struct event *event,
			  struct expectation *expectation)
{
	bool is_call = event_workload(event) == OP_CALL;

	if (is_address_filter(&event->open, op)) {
		if (event->task == NONE)
			must_fail(expectation, EOPNOTSUPP, "only a task has files at addresses");
		return;
	}
	refuse_if(!source_is_tracing(event->source), expectation, "the event takes no filter");
	refuse_if(op->arg[ARG_VALUE] == FILTER_MALFORMED, expectation, "the filter is malformed");
	refuse_if(is_call && strcmp(event->open.name, CALL_ENTRY_TRACEPOINT) != 0, expectation,
		  "the filter names a field that the event does not have");
	if (event->filter != NONE)
		must_fail(expectation, EEXIST, "a filter is set once");
	if (!is_call)
		may_fail(expectation, EINVAL);

	/* A filter can test the kernel's data, bit by bit. */
	if (source_is_tracing(event->source) && model->paranoid > 1 &&
	    lacks_perfmon(model, op->actor) &&
	    ask_bugs(model, GUARDS_FILTER, event, op->actor, YES) == YES) {
		expectation->is_about_privilege = true;
		must_fail(expectation, EACCES, "level 2 refuses to filter a tracepoint");
	}
}

static void expect_modify(const struct op *op, struct event *event, struct expectation *expectation)
{
	int64_t length = op->arg[MODIFY_LENGTH];

	if (event->source != SOURCE_BREAKPOINT) {
		must_fail(expectation, EOPNOTSUPP, "only a breakpoint can be modified");
		may_fail(expectation, EINVAL);
		return;
	}
	if (length == 0 || length == 9) {
		must_fail(expectation, EINVAL, "no breakpoint has that length");
		return;
	}
	expectation->is_unknown |=
		count_bits((uint64_t)length) != 1 || length > 8 ||
		event_workload(event) != OP_WRITE ||
		(op->arg[MODIFY_TYPE] ?: event->open.attr.is.bp_type) == HW_BREAKPOINT_R;

	/* All other attributes must be the same as the kernel's, which calls may have changed. */
	if (event->attr_is_stale)
		may_fail(expectation, EINVAL);
}

static void expect_mmap(struct model *model, const struct op *op, struct event *event,
			struct expectation *expectation)
{
	uint64_t pages = (uint64_t)op->arg[MMAP_PAGES];

	refuse_if(event->attr.inherit && event->cpu == NONE, expectation,
		  "an inherited event needs a CPU to be mapped");
	refuse_if(op->arg[MMAP_PRIVATE], expectation, "a ring is mapped shared");
	refuse_if(count_bits(pages) > 1, expectation, "a ring's size is a power of two");
	refuse_if(event->ring && event->ring->size != pages * model->features->page_size,
		  expectation, "the event has a ring of another size");
	if (event->ring && !is_mapped(event) && model->ways.unshares_page == YES)
		must_fail(expectation, EBUSY, "the ring is another event's");
	else if (event->ring && !is_mapped(event) && model->ways.unshares_page == MAYBE)
		may_fail(expectation, EBUSY);
	if (!event->ring)
		expect_locked_memory(model, op->actor, 1 + pages, expectation);
	if (event->original_is_gone != NO)
		may_fail(expectation, ENODEV);
}

static void expect_mmap_aux(struct model *model, const struct op *op, struct event *event,
			    struct expectation *expectation)
{
	uint64_t pages = (uint64_t)op->arg[MMAP_PAGES];

	/* The mapping may be that of an earlier event of this name. */
	expectation->is_unknown |=
		!event->ring || event->ring->aux.size || event->encoding ||
		event != model_mapped_event(model, op->actor, op->arg[ARG_EVENT]);
	refuse_if(count_bits(pages) > 1, expectation, "an AUX area's size is a power of two");
	if (event->source != SOURCE_TEST_AUX)
		must_fail(expectation, EOPNOTSUPP, "the event has no AUX data");
	expect_locked_memory(model, op->actor, pages, expectation);
	/* An area whose ring was unmapped may still lie there. */
	if (model->ever_mapped.count > 1)
		may_fail(expectation, EEXIST);
}

/* The buffers for callchains have a fixed size. An earlier program's event may linger. */
static void expect_max_stack(const struct model *model, struct expectation *expectation)
{
	may_fail(expectation, EBUSY);
	for_each_event(event, model)
		if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			must_fail(expectation, EBUSY, "an event takes callchains");
}

/* A child's group is made, and taken apart, one member after another. */
static bool races_with_heir(const struct model *model, struct event *event)
{
	const struct op *op = &model->program->items[model->now.op];
	struct racers racers = program_racers(model->program, op);

	for_each(rival, &racers)
		if (rival->kind >= OP_FORK && rival->kind <= OP_EXEC && rival->actor != op->actor)
			return event->attr.inherit && group_size(model, event) > 1;
	return false;
}

static void expect_read(struct model *model, const struct op *op, struct event *event,
			struct expectation *expectation)
{
	/* In the error state a read returns 0, whatever its size. */
	expectation->is_unknown |= event->is_in_error != NO;
	if (event->is_in_error == NO && op->arg[ARG_VALUE] < read_size(model, event))
		must_fail(expectation, ENOSPC, "the buffer is too short");
	if (event->attr.read_format & PERF_FORMAT_GROUP &&
	    (leader_of(event)->group_is_uneven || races_with_heir(model, event)))
		may_fail(expectation, ECHILD);
}

static void expect_bpf_read(struct model *model, int actor, struct event *event,
			    struct expectation *expectation)
{
	int cpu = model->actors[actor].cpu;
	enum certainty runs = event_follows(model, event, actor);

	if (event->attr.inherit)
		must_fail(expectation, EOPNOTSUPP, "BPF cannot read an inherited event");
	refuse_if(event->task != NONE ? event->task != actor
				      : cpu != UNKNOWN_CPU && cpu != event->cpu,
		  expectation, "BPF reads only this task's or this CPU's events");
	if (cpu == UNKNOWN_CPU)
		may_fail(expectation, EINVAL);
	if (event->attr.pinned && runs == NO)
		must_fail(expectation, EBUSY, "the pinned event is not on this CPU");
	if (event->attr.pinned && runs == MAYBE)
		may_fail(expectation, EBUSY);
}

static void expect_on_event(struct model *model, const struct op *op, struct event *event,
			    struct expectation *expectation)
{
	switch (op->kind) {
	case OP_REFRESH:
		refuse_if(event->attr.inherit || !is_sampling(event), expectation,
			  "only a sampling event that is not inherited can be refreshed");
		break;
	case OP_PERIOD:
		expect_period(model, event, (uint64_t)op->arg[ARG_VALUE], expectation);
		break;
	case OP_SET_OUTPUT:
		expect_set_output(model, op, event, expectation);
		break;
	case OP_SET_FILTER:
		expect_filter(model, op, event, expectation);
		break;
	case OP_SET_BPF:
		if (event->has_bpf)
			must_fail(expectation, EEXIST, "an event takes one program");
		break;
	case OP_QUERY_BPF:
		refuse_if(event->source != SOURCE_TRACEPOINT && !is_appended(&event->open),
			  expectation, "only a tracepoint lists its programs");
		if (lacks_perfmon(model, op->actor))
			must_fail(expectation, EPERM, "listing programs takes privilege");
		break;
	case OP_PAUSE:
		refuse_if(!event->ring || !event->ring->size, expectation,
			  "there is no ring to pause");
		break;
	case OP_MODIFY:
		expect_modify(op, event, expectation);
		break;
	case OP_IOCTL:
		expectation->is_unknown = true;
		break;
	case OP_MMAP:
		expect_mmap(model, op, event, expectation);
		break;
	case OP_MMAP_AUX:
		expect_mmap_aux(model, op, event, expectation);
		break;
	case OP_BPF_OUTPUT:
		expect_bpf_read(model, op->actor, event, expectation);
		refuse_if(event->source != SOURCE_BPF_OUTPUT, expectation,
			  "the event is not for BPF's output");
		if (event_follows(model, event, op->actor) == NO)
			must_fail(expectation, EOPNOTSUPP, "the event is not on this CPU");
		else if (event_follows(model, event, op->actor) == MAYBE)
			may_fail(expectation, EOPNOTSUPP);
		break;
	case OP_READ:
		expect_read(model, op, event, expectation);
		break;
	case OP_BPF_READ:
		expect_bpf_read(model, op->actor, event, expectation);
		break;
	default:
		break;
	}
}

struct expectation model_expect(struct model *model, const struct op *op)
{
	struct expectation expectation = { 0 };

	if (op->kind == OP_OPEN) {
		expect_open(model, op, &expectation);
	} else if (op->kind == OP_MOVE) {
		refuse_if(op->arg[0] == 1 && model->second_cpu_is_offline, &expectation,
			  "the CPU is offline");
	} else if (op->kind == OP_SYSCTL && op->arg[0] == SYSCTL_MAX_STACK) {
		expect_max_stack(model, &expectation);
	} else if (op->kind == OP_PIN) {
		expect_pin(model, op->actor, &expectation);
	} else if (op->kind == OP_RECEIVE && !model->in_flight) {
		must_fail(&expectation, EAGAIN, "nothing was sent");
	} else if (op_is_on_event(op) && op_is(op, CAN_FAIL)) {
		struct event *event = model_event(model, op->actor, op->arg[ARG_EVENT]);

		if (event)
			expect_on_event(model, op, event, &expectation);
		else
			must_fail(&expectation, EBADF, "the descriptor is closed");
		if (event && (event->is_opaque || event_is_foreign(event)))
			expectation = (struct expectation){ .is_unknown = true };
		if (event && event->is_revoked && op_spec(op)->ioctl && op->kind != OP_SET_BPF) {
			expectation.is_unknown = false;
			must_fail(&expectation, ENODEV, "its PMU has gone");
		}
	}
	return expectation;
}

static void modify_breakpoint(struct model *model, const struct op *op, struct event *event)
{
	event->watch = (int)op->arg[MODIFY_WATCH];
	event->attr.bp_len = (uint64_t)op->arg[MODIFY_LENGTH];
	event->attr.bp_type = op_attr(&event->open, op).is.bp_type;
	event->attr.disabled = op->arg[MODIFY_DISABLED] != 0;
	if (event->attr.size >= ATTR_USUAL_SIZE)
		event->attr.sig_data = (uint64_t)op->arg[MODIFY_SIG_DATA];
	switch_event(model, event, NO);
	model_settle(model);
	switch_event(model, event, certain(!event->attr.disabled));
}

static void attach_program(struct event *event, bool keeps)
{
	event->has_bpf = true;
	if (keeps)
		return;
	if (source_is_tracing(event->source)) {
		event->gates_tracepoint = YES;
		return;
	}
	for_each_bit(actor, event->covers | BIT(MAX(event->task, 0)))
		event->children[actor].drops_samples = YES;
}

static void hold_by_link(struct model *model, int actor, struct event *event)
{
	if (model_event(model, actor, LINK_NAME))
		close_event(model, actor, LINK_NAME);
	name_event(model, actor, LINK_NAME, event);
	event->is_linked = true;
}

void control_event(struct model *model, const struct op *op, struct event *event)
{
	int64_t value = op->arg[ARG_VALUE];
	struct event *output;

	switch (op->kind) {
	case OP_ENABLE:
	case OP_DISABLE:
	case OP_RESET:
		control_each(model, op);
		break;
	case OP_REFRESH:
		event_note(event, ON_IT, op->kind);
		event->event_limit += (uint64_t)value;
		event->ever_allowed += (uint64_t)value;
		switch_event(model, event, YES);
		break;
	case OP_PERIOD:
		event_note(event, ON_IT, op->kind);
		event->period_is_unknown &= model->is_racing;
		change_period(model, event, (uint64_t)value);
		break;
	case OP_SET_OUTPUT:
		output = model_event(model, op->actor, value);
		event_note(event, ON_IT, op->kind);
		attach_ring(event, output ? output->ring : NULL);
		break;
	case OP_SET_FILTER:
		event_note(event, ON_IT, op->kind);
		event->filter = (int)value;
		break;
	case OP_SET_BPF:
		event_note(event, ON_IT, op->kind);
		attach_program(event, value);
		if (op->arg[SET_BPF_LINK])
			hold_by_link(model, op->actor, event);
		break;
	case OP_MODIFY:
		event_note(event, ON_IT, op->kind);
		if (model_expect(model, op).is_unknown)
			group_give_up(model, event, BLIND_UNKNOWN_MODIFY);
		modify_breakpoint(model, op, event);
		break;
	case OP_PAUSE:
		if (event->ring)
			event->ring->is_paused = value;
		break;
	case OP_ASYNC:
		event->signalled = op->actor;
		event->async_op = model->now.op;
		restart_signals(event);
		if (model->ways.signals_late && (event->ring || event->ever_counted.most))
			signal_perhaps(model, event);
		break;
	default:
		break;
	}
}
