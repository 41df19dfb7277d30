#include "oracles/oracle.h"

/* Its context is rescheduled for the other's sake, and it misses nothing meanwhile. */
static void check(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_ANOTHER))
		claim_too(out, AS(count_exact) | OVERFLOWS | AS(time_stands) | AS(time_advances));
}

const struct oracle count_bystander = {
	.about = { .name = "count.bystander",
		   .promise =
			   "opening, closing or changing another event costs this one no count and no sample",
		   .source = "perf_event_open(2), DESCRIPTION; ctx_resched()" },
	.on_any = check,
};
