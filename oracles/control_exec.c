#include "oracles/oracle.h"

static bool has_seen_exec(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_EXEC;
}

const struct oracle control_exec = {
	.about = { .name = "control.exec",
		   .promise =
			   "enable_on_exec fires once, remove_on_exec takes the event from that task alone, a privileged exec detaches",
		   .source =
			   "perf_event_open(2), enable_on_exec; perf_event.h, remove_on_exec; begin_new_exec()" },
	.is_concerned = has_seen_exec,
	.restates = { STATE_ORACLES, &ring_poll },
};
