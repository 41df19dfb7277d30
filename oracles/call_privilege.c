#include "oracles/call_result.h"

/* A call whose end the caller's privilege decides is refused, or not, as the manual says. */
static void check(const struct fact *fact, struct checker *out)
{
	if (fact->call->is_about_privilege)
		claim_call_ends_as_expected(fact, out);
}

const struct oracle call_privilege = {
	.about = { .name = "call.privilege",
		   .promise =
			   "an unprivileged task gets what perf_event_paranoid allows, and no more",
		   .source =
			   "perf_event_open(2), perf_event_paranoid; Documentation/admin-guide/perf-security.rst" },
	.on = { [FACT_CALL] = check },
};
