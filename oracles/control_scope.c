#include "oracles/oracle.h"

/* The events that such a call reaches start or stop. The others go on, as do orphaned members. */
static void check(const struct fact *fact, struct checker *out)
{
	op_set prctls = KIND(OP_ENABLE_OWN) | KIND(OP_DISABLE_OWN);

	if (history(fact, ON_A_GROUP) || history(fact, ON_ANOTHER) & prctls ||
	    history(fact, ON_IT) & (prctls | KIND(OP_CLOSE)))
		claim_too(out, COUNTS | TIMES | OVERFLOWS);
}

const struct oracle control_scope = {
	.about = { .name = "control.scope",
		   .promise =
			   "an ioctl reaches the event or its group, prctl the caller's own events; members outlive their leader",
		   .source = "perf_event_open(2), PERF_IOC_FLAG_GROUP and Using prctl(2)" },
	.on_any = check,
};
