#include "oracles/oracle.h"

/* What exec enables then runs. What it removes stops, and hangs up if no task is left. */
static void check(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_IT) & KIND(OP_EXEC))
		claim_too(out, COUNTS | TIMES | OVERFLOWS | AS(ring_poll));
}

const struct oracle control_exec = {
	.about = { .name = "control.exec",
		   .promise =
			   "enable_on_exec fires once, remove_on_exec takes the event from that task alone, a privileged exec detaches",
		   .source =
			   "perf_event_open(2), enable_on_exec; perf_event.h, remove_on_exec; begin_new_exec()" },
	.on_any = check,
};
