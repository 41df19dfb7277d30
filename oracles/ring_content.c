#include "base/intern.h"
#include "oracles/oracle.h"

static void check_field(const struct fact *fact, struct checker *out, int word, int offset,
			size_t size, const char *name, struct sum due)
{
	if (word != NONE)
		claim_equal(out, just(field_of(fact, 8 * word + offset, size, name)), due,
			    intern("the sample has the wrong %s", name));
}

static void check_address(const struct fact *fact, struct checker *out, int word)
{
	struct sum address = just(word_of(fact->record->burst->at.op, 0, "address"));
	enum op_kind workload = event_workload(fact->event);

	if (workload == OP_TOUCH && fact->record->hit)
		address.constant =
			(int64_t)((fact->record->hit - 1) * fact->model->features->page_size);
	else if (workload != OP_WRITE)
		return;
	check_field(fact, out, word, 0, 8, "address", address);
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	const struct burst *cause = fact->record->burst;
	struct sample_layout at = sample_layout(&event->attr, fact->record->members);
	int cpu = cause && cause->cpu >= 0 ? cause->cpu : event->cpu;

	if (fact->record->type != PERF_RECORD_SAMPLE)
		return;
	if (at.time != NONE)
		claim_in_time(out, fact, 8 * at.time, "sample");
	if (cpu != NONE)
		check_field(fact, out, at.cpu, 0, 4, "cpu", constant(cpu));
	if (!cause)
		return;
	check_field(fact, out, at.tid, 0, 4, "pid",
		    just(value_of(VALUE_TID, fact->model->task_set.process[cause->actor])));
	check_field(fact, out, at.tid, 4, 4, "tid",
		    just(value_of(VALUE_TID, (size_t)cause->actor)));
	if (cause->stride)
		check_field(fact, out, at.period, 0, 8, "period", constant((int64_t)cause->stride));
	check_address(fact, out, at.address);

	/* A system call's entry and exit are on the border of user space and kernel. */
	if (event->source != SOURCE_TRACEPOINT)
		check_field(fact, out, 0, 0, 0, "mode",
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
