/* The ways in which a call may end, and the refusals that several calls share. */
#include <errno.h>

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
	expectation->faults++;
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

void refuse_if(bool condition, struct expectation *expectation, const char *reason)
{
	if (condition)
		must_fail(expectation, EINVAL, reason);
}

void expect_output(const struct event *event, const struct event *output,
		   struct expectation *expectation)
{
	refuse_if(output == event, expectation, "an event cannot be redirected to itself");
	refuse_if(output->cpu != event->cpu, expectation, "a ring serves one CPU");
	refuse_if(event->cpu == NONE && output->task != event->task, expectation,
		  "a ring serves one task");
	refuse_if(attr_clock(&output->attr) != attr_clock(&event->attr), expectation,
		  "a ring has one clock");
	refuse_if(output->attr.write_backward != event->attr.write_backward, expectation,
		  "a ring has one direction");
	refuse_if(!output->ring, expectation, "the other event has no ring");
	expectation->is_unknown |= output->is_opaque;
}
