#include "oracles/oracle.h"

/* After a call that failed, the event counts, keeps time and overflows as it did before. */
static void check(const struct fact *fact, struct checker *out)
{
	if (history(fact, IN_VAIN))
		claim_too(out, COUNTS | TIMES | OVERFLOWS);
}

const struct oracle call_atomic = {
	.about = { .name = "call.atomic",
		   .promise = "a call that fails changes nothing",
		   .source = "perf_event_open(2), RETURN VALUE" },
	.on_any = check,
};
