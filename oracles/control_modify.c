#include "oracles/oracle.h"

static bool was_modified(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_MODIFY;
}

const struct oracle control_modify = {
	.about = { .name = "control.modify",
		   .promise = "MODIFY_ATTRIBUTES, SET_FILTER and SET_BPF take effect at once",
		   .source = "perf_event_open(2), perf_event ioctl calls" },
	.is_concerned = was_modified,
	.restates = { STATE_ORACLES },
};
