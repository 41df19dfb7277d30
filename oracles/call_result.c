#include "oracles/calls.h"

static void check(const struct fact *fact, struct checker *out)
{
	if (!fact->call->is_about_privilege)
		claim_call_ends_as_expected(fact, out);
}

const struct oracle call_result = {
	.about = { .name = "call.result",
		   .promise =
			   "a call that the manual allows succeeds; one that it forbids fails with a documented errno",
		   .source = "perf_event_open(2), ERRORS" },
	.on = { [FACT_CALL] = check },
};
