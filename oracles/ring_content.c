#include "oracles/ring_content.h"

#include "base/intern.h"

static const char *noun(const struct fact *fact)
{
	unsigned type = fact->record->type;

	if (type == PERF_RECORD_SAMPLE || type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return type == PERF_RECORD_SAMPLE ? "sample" : "deferred callchain";
	return record_type_name(type);
}

const char *complaint_about(const struct fact *fact, const char *name)
{
	return intern("the %s has the wrong %s", noun(fact), name);
}

void claim_field(const struct fact *fact, struct checker *out, struct value field, struct sum due)
{
	if (value_exists(field))
		claim_equal(out, just(field), due, complaint_about(fact, field.name));
}

void claim_time(const struct fact *fact, struct checker *out, struct value time)
{
	const struct record_fact *record = fact->record;

	if (value_exists(time) && value_exists(record->clock_before))
		claim_roughly(out, difference(time, record->clock_before), IS_AT_LEAST, constant(0),
			      intern("the %s's time is before its cause", noun(fact)));
	if (value_exists(time) && value_exists(record->clock_after))
		claim_roughly(out, difference(time, record->clock_after), IS_AT_MOST, constant(0),
			      intern("the %s's time is after its cause", noun(fact)));
}

void claim_origin(const struct fact *fact, struct checker *out)
{
	const struct record_fact *record = fact->record;
	struct value pid = sampled(fact, PERF_SAMPLE_TID, 4, "pid");

	claim_time(fact, out, sampled(fact, PERF_SAMPLE_TIME, 8, "time"));
	if (record->cpu != NONE)
		claim_field(fact, out, sampled(fact, PERF_SAMPLE_CPU, 4, "cpu"),
			    constant(record->cpu));
	if (!value_exists(pid) || record->actor == NONE)
		return;
	claim_field(fact, out, pid, pid_of(fact, record->actor));
	claim_field(fact, out, field_of(fact, pid.offset + 4, 4, "tid"),
		    tid_of(fact, record->actor));
}

/* A system call's entry and exit are on the border of user space and kernel. */
bool is_user_hit(const struct fact *fact)
{
	enum source source = fact->event->source;

	return fact->record->burst && source != SOURCE_TRACEPOINT && source != SOURCE_KPROBE &&
	       source != SOURCE_BPF_OUTPUT;
}

static void check_ip(const struct fact *fact, struct checker *out)
{
	const struct op *cause = cause_of(fact);
	struct value ip = sampled(fact, PERF_SAMPLE_IP, 8, "ip");

	if (!value_exists(ip) || fact->event->source == SOURCE_TRACEPOINT)
		return;
	if (cause->kind == OP_ACCESS)
		claim_field(fact, out, ip,
			    just(yielded(fact, cause, watches_code(fact->event) ? "entry" : "ip")));
	else if (is_user_hit(fact))
		claim_at_least(out, just(ip), constant(1), "the sample's ip is not in user space");
	else if (!fact->event->attr.exclude_kernel) /* perf_instruction_pointer() may hide it */
		claim_at_most(out, just(ip), constant(-1), "the sample's ip is not in the kernel");
}

/* The parent's is the event's id, which read.identity checks. */
static void check_stream(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	struct value stream = sampled(fact, PERF_SAMPLE_STREAM_ID, 8, "stream_id");
	struct value id = sampled(fact, PERF_SAMPLE_ID, 8, "id");

	if (value_exists(stream) && value_exists(id) && event->children_ever > 1 &&
	    !event->is_context_swapped && !fact->record->may_have_other_stream)
		claim_that(out, NULL, just(stream),
			   fact->record->actor == event->task ? IS_EQUAL : IS_UNEQUAL, just(id),
			   complaint_about(fact, "stream_id"));
}

static void check_address(const struct fact *fact, struct checker *out)
{
	const struct op *cause = cause_of(fact);
	struct sum address =
		just(yielded(fact, cause, watches_code(fact->event) ? "entry" : "address"));

	if (cause->kind == OP_TOUCH && fact->record->hit)
		address.constant =
			(int64_t)((fact->record->hit - 1) * fact->model->features->page_size);
	else if (fact->event->source != SOURCE_BREAKPOINT && cause->kind != OP_PULSE)
		return;
	claim_field(fact, out, sampled(fact, PERF_SAMPLE_ADDR, 8, "address"), address);
}

/* A timer goes off anywhere, and its samples from the wrong places are dropped. */
static void check_exclusions(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	struct value pid = sampled(fact, PERF_SAMPLE_TID, 4, "pid");

	if (event->attr.exclude_kernel || event->attr.exclude_user)
		claim_that(out, NULL, just(field_of(fact, 0, 0, "mode")), IS_UNEQUAL,
			   constant(event->attr.exclude_user ? PERF_RECORD_MISC_USER
							     : PERF_RECORD_MISC_KERNEL),
			   "a timer sampled a mode that it excludes");
	if (event->attr.exclude_idle && value_exists(pid) && event->confined_to == NONE &&
	    !is_host(fact->model->features))
		claim_that(out, NULL, just(pid), IS_UNEQUAL, constant(0),
			   "a timer sampled the idle task, which it excludes");
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct burst *cause = fact->record->burst;

	if (fact->record->type != PERF_RECORD_SAMPLE)
		return;
	claim_origin(fact, out);
	if (source_is_clock(event->source))
		check_exclusions(fact, out);
	if (!cause)
		return;
	if (cause->stride)
		claim_field(fact, out, sampled(fact, PERF_SAMPLE_PERIOD, 8, "period"),
			    constant((int64_t)cause->stride));
	check_address(fact, out);
	check_ip(fact, out);
	check_stream(fact, out);
	if (event->source != SOURCE_TRACEPOINT)
		claim_field(fact, out, field_of(fact, 0, 0, "mode"),
			    constant(is_user_hit(fact) ? PERF_RECORD_MISC_USER
						       : PERF_RECORD_MISC_KERNEL));
}

const struct oracle ring_content = {
	.about = { .name = "ring.content",
		   .promise =
			   "a sample's pid, tid, cpu, ip, address, stream, period, mode and time are those of its cause",
		   .source = "perf_event_open(2), PERF_RECORD_SAMPLE and use_clockid" },
	.on = { [FACT_RECORD] = check },
};
