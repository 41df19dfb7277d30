#include "base/intern.h"
#include "oracles/oracle.h"

/* Signals and timers may keep an emulated task from getting anywhere, and SIGTRAP may end it. */
static bool may_be_swamped(const struct model *model)
{
	for_each(each, &model->ever_opened) {
		const struct event *event = *each;

		if (event->signalled != NONE || event->attr.sigtrap || event->is_opaque ||
		    (is_sampling(event) && event_workload(event) == OP_KINDS))
			return true;
	}
	return false;
}

/* A call may sleep through many grace periods, and earlier ones may have used the time up. */
static bool may_be_slow(const struct fact *fact)
{
	const struct result *results = fact->model->trace->results;
	uint64_t used = 0;

	for (size_t op = 0; op < fact->op; op++)
		used = results[op].is_done ? results[op].end - results[0].begin : used;
	return !(op_is(op_of(fact), IS_WORKLOAD) || op_is(op_of(fact), ON_MAPPING)) ||
	       used > program_time_limit(fact->model->program) / 2;
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct model *model = fact->model;
	const struct op *op = op_of(fact);

	if (model->trace->header.ending == ENDING_STARVED ||
	    (model->trace->header.ending == ENDING_TIME_LIMIT && may_be_slow(fact)))
		return;
	/* A workload does not outlive an allocation of its own that fails. */
	if (model->actors[op->actor].injects_faults)
		return;
	/* The executor gives up when an actor may not lock its memory, or cannot be started. */
	if (op->race || op->kind >= OP_FORK || is_host(model->features) || may_be_swamped(model) ||
	    (model->task_set.unprivileged && program_counts_faults(model->program)))
		return;
	claim_equal(out, just(value_of(VALUE_RETURNED, fact->op)), constant(1),
		    intern("%s never returned: its task was stuck, or killed", op_spec(op)->name));
}

const struct oracle call_returns = {
	.about = { .name = "call.returns",
		   .promise =
			   "a task that is measured or reads its ring gets on, and is not killed",
		   .source =
			   "perf_event_open(2), MMAP layout; Documentation/trace/uprobetracer.rst" },
	.on = { [FACT_RETURN] = check },
};
