#include "oracles/ring_content.h"

#include "base/intern.h"

static const char *noun(const struct fact *fact)
{
	return fact->record->type == PERF_RECORD_SAMPLE ? "sample" : "deferred callchain";
}

void claim_field(const struct fact *fact, struct checker *out, struct value field, struct sum due)
{
	if (value_exists(field))
		claim_equal(out, just(field), due,
			    intern("the %s has the wrong %s", noun(fact), field.name));
}

void claim_origin(const struct fact *fact, struct checker *out)
{
	const struct record_fact *record = fact->record;
	const struct burst *cause = record->burst;
	struct value time = sampled(fact, PERF_SAMPLE_TIME, 8, "time");
	struct value pid = sampled(fact, PERF_SAMPLE_TID, 4, "pid");
	int cpu = cause && cause->cpu >= 0 ? cause->cpu : fact->event->cpu;

	if (value_exists(time) && value_exists(record->clock_before))
		claim_roughly(out, difference(time, record->clock_before), IS_AT_LEAST, constant(0),
			      intern("the %s's time is before its cause", noun(fact)));
	if (value_exists(time) && value_exists(record->clock_after))
		claim_roughly(out, difference(time, record->clock_after), IS_AT_MOST, constant(0),
			      intern("the %s's time is after its cause", noun(fact)));
	if (cpu != NONE)
		claim_field(fact, out, sampled(fact, PERF_SAMPLE_CPU, 4, "cpu"), constant(cpu));
	if (!value_exists(pid) || !cause)
		return;
	claim_field(fact, out, pid,
		    just(value_of(VALUE_TID, fact->model->task_set.process[cause->actor])));
	claim_field(fact, out, field_of(fact, pid.offset + 4, 4, "tid"),
		    just(value_of(VALUE_TID, (size_t)cause->actor)));
}

static void check_address(const struct fact *fact, struct checker *out)
{
	struct sum address = just(word_of(fact->record->burst->at.op, 0, "address"));
	enum op_kind workload = event_workload(fact->event);

	if (workload == OP_TOUCH && fact->record->hit)
		address.constant =
			(int64_t)((fact->record->hit - 1) * fact->model->features->page_size);
	else if (workload != OP_WRITE)
		return;
	claim_field(fact, out, sampled(fact, PERF_SAMPLE_ADDR, 8, "address"), address);
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct burst *cause = fact->record->burst;

	if (fact->record->type != PERF_RECORD_SAMPLE)
		return;
	claim_origin(fact, out);
	if (!cause)
		return;
	if (cause->stride)
		claim_field(fact, out, sampled(fact, PERF_SAMPLE_PERIOD, 8, "period"),
			    constant((int64_t)cause->stride));
	check_address(fact, out);

	/* A system call's entry and exit are on the border of user space and kernel. */
	if (event->source != SOURCE_TRACEPOINT)
		claim_field(fact, out, field_of(fact, 0, 0, "mode"),
			    constant(event->source == SOURCE_KPROBE ? PERF_RECORD_MISC_KERNEL
								    : PERF_RECORD_MISC_USER));
}

const struct oracle ring_content = {
	.about = { .name = "ring.content",
		   .promise =
			   "a sample's pid, tid, cpu, address, period, mode and time are those of its cause",
		   .source = "perf_event_open(2), PERF_RECORD_SAMPLE and use_clockid" },
	.on = { [FACT_RECORD] = check },
};
