#include "oracles/oracle.h"

/* What the header's recipe gives keeps the promises of read(), and falls in line with it. */
static void check(const struct fact *fact, struct checker *out)
{
	if (fact->kind == FACT_OBSERVATION && fact->observation->channel == CHANNEL_COUNTER)
		claim_too(out, AS(time_order) | AS(count_monotonic));
	if (fact->kind == FACT_INTERVAL && (fact->interval->first->channel == CHANNEL_COUNTER ||
					    fact->interval->last->channel == CHANNEL_COUNTER))
		claim_too(out, AS(read_agree) | AS(count_monotonic) | AS(count_exact) |
				       AS(time_monotonic) | AS(time_ceiling) | AS(time_advances) |
				       AS(time_running));
}

const struct oracle pmu_userread = {
	.about = { .name = "pmu.userread",
		   .promise =
			   "the user page's offset plus the counter, and its times plus their age, agree with read",
		   .source = "perf_event.h, struct perf_event_mmap_page",
		   .needs = BIT(FEATURE_USER_READS) },
	.on_any = check,
};
