#include "oracles/oracle.h"

static bool has_had_failed_call(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_FAILED_CALL;
}

const struct oracle call_atomic = {
	.about = { .name = "call.atomic",
		   .promise = "a call that fails changes nothing",
		   .source = "perf_event_open(2), RETURN VALUE" },
	.is_concerned = has_had_failed_call,
	.restates = { STATE_ORACLES },
};
