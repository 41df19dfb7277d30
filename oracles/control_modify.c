#include "oracles/oracle.h"

/* The very next workload meets the new breakpoint, filter or program. */
static void check(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_IT) & (KIND(OP_MODIFY) | KIND(OP_SET_FILTER) | KIND(OP_SET_BPF)))
		claim_too(out, COUNTS | TIMES | OVERFLOWS);
}

const struct oracle control_modify = {
	.about = { .name = "control.modify",
		   .promise = "MODIFY_ATTRIBUTES, SET_FILTER and SET_BPF take effect at once",
		   .source = "perf_event_open(2), perf_event ioctl calls" },
	.on_any = check,
};
