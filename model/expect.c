/* How each call on an open event may end. */
#include <errno.h>
#include <string.h>

#include "model/internal.h"

void may_fail(struct expectation *expectation, int error)
{
	for (size_t i = 0; i < expectation->error_count; i++)
		if (expectation->errors[i] == error)
			return;
	if (expectation->error_count < ARRAY_SIZE(expectation->errors))
		expectation->errors[expectation->error_count++] = error;
}

void must_fail(struct expectation *expectation, int error, const char *reason)
{
	may_fail(expectation, error);
	if (!expectation->must_fail)
		expectation->reason = reason;
	expectation->must_fail = true;
}

void expect_limit(const struct model *model, struct expectation *expectation, bool is_beyond,
		  int error, const char *reason)
{
	if (is_host(model->features))
		may_fail(expectation, error);
	else if (is_beyond)
		must_fail(expectation, error, reason);
}

void expect_frequency(const struct model *model, struct expectation *expectation,
		      uint64_t frequency)
{
	expect_limit(model, expectation, frequency > model->sample_rate, EINVAL,
		     "the frequency is above the maximum rate");
	if (frequency > least_sample_rate(model))
		may_fail(expectation, EINVAL);
}

/* Each layer has its own errno for a failed allocation. */
void expect_injected_fault(struct expectation *expectation, bool succeeded)
{
	may_fail(expectation, ENOMEM);
	expectation->is_unknown |= !succeeded;
}

static void refuse_if(bool condition, struct expectation *expectation, const char *reason)
{
	if (condition)
		must_fail(expectation, EINVAL, reason);
}

void expect_output(const struct event *event, const struct event *output,
		   struct expectation *expectation)
{
	refuse_if(output == event, expectation, "an event cannot be redirected to itself");
	refuse_if(output->cpu != event->cpu || (event->cpu == NONE && output->task != event->task),
		  expectation, "a ring serves one CPU or one task");
	refuse_if(attr_clock(&output->attr) != attr_clock(&event->attr), expectation,
		  "a ring has one clock");
	refuse_if(output->attr.write_backward != event->attr.write_backward, expectation,
		  "a ring has one direction");
	refuse_if(!output->ring, expectation, "the other event has no ring");
	expectation->is_unknown |= output->is_opaque;
}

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

static void expect_filter(const struct op *op, struct event *event, struct expectation *expectation)
{
	bool is_call = event_workload(event) == OP_CALL;

	refuse_if(!source_is_tracing(event->source), expectation, "the event takes no filter");
	refuse_if(op->arg[ARG_VALUE] == FILTER_MALFORMED, expectation, "the filter is malformed");
	refuse_if(is_call && strcmp(event->open.name, CALL_ENTRY_TRACEPOINT) != 0, expectation,
		  "the filter names a field that the event does not have");
	if (event->filter != NONE)
		must_fail(expectation, EEXIST, "a filter is set once");
	if (!is_call)
		may_fail(expectation, EINVAL);
}

static void expect_modify(const struct op *op, struct event *event, struct expectation *expectation)
{
	int64_t length = op->arg[MODIFY_LENGTH];

	if (event->source != SOURCE_BREAKPOINT) {
		must_fail(expectation, EOPNOTSUPP, "only a breakpoint can be modified");
		may_fail(expectation, EINVAL);
		return;
	}
	refuse_if(length == 0 || length == 9, expectation, "no breakpoint has that length");
	expectation->is_unknown |= count_bits((uint64_t)length) != 1 || length > 8 ||
				   event_workload(event) != OP_WRITE;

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
	refuse_if(count_bits(pages) > 1, expectation, "a ring's size is a power of two");
	refuse_if(event->ring && event->ring->size != pages * model->features->page_size,
		  expectation, "the event has a ring of another size");
	if (event->ring && !is_mapped(event) && model->ways.unshares_page == YES)
		must_fail(expectation, EBUSY, "the ring is another event's");
	else if (event->ring && !is_mapped(event) && model->ways.unshares_page == MAYBE)
		may_fail(expectation, EBUSY);
	if (model->task_set.unprivileged & BIT(op->actor))
		may_fail(expectation, EPERM);
	if (event->original_is_gone != NO)
		may_fail(expectation, ENODEV);
}

static void expect_read(struct model *model, const struct op *op, struct event *event,
			struct expectation *expectation)
{
	struct event *members[MAX_MEMBERS];
	uint64_t read_format = event->attr.read_format;

	/* In the error state a read returns 0, whatever its size. */
	expectation->is_unknown |= event->is_in_error != NO;
	if (event->is_in_error == NO &&
	    op->arg[ARG_VALUE] <
		    INT64_C(8) *
			    read_layout(read_format, group_members(model, event, members)).words)
		must_fail(expectation, ENOSPC, "the buffer is too short");
	if (read_format & PERF_FORMAT_GROUP && leader_of(event)->group_is_uneven)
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
		expect_filter(op, event, expectation);
		break;
	case OP_SET_BPF:
		if (event->has_bpf)
			must_fail(expectation, EEXIST, "an event takes one program");
		break;
	case OP_QUERY_BPF:
		refuse_if(event->source != SOURCE_TRACEPOINT, expectation,
			  "only a tracepoint lists its programs");
		if (model->task_set.unprivileged & BIT(op->actor))
			must_fail(expectation, EPERM, "listing programs takes privilege");
		break;
	case OP_PAUSE:
		refuse_if(!event->ring || !event->ring->size, expectation,
			  "there is no ring to pause");
		break;
	case OP_MODIFY:
		expect_modify(op, event, expectation);
		break;
	case OP_MMAP:
		expect_mmap(model, op, event, expectation);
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
		refuse_if(op->arg[0] && model->second_cpu_is_offline, &expectation,
			  "the CPU is offline");
	} else if (op_is_on_event(op) && op_is(op, CAN_FAIL)) {
		struct event *event = model_event(model, op->actor, op->arg[ARG_EVENT]);

		if (event)
			expect_on_event(model, op, event, &expectation);
		else
			must_fail(&expectation, EBADF, "the descriptor is closed");
		if (event && (event->is_opaque || event_is_foreign(event)))
			expectation = (struct expectation){ .is_unknown = true };
	}
	return expectation;
}
