#include "oracles/oracle.h"

static bool is_read_in_user_space(const struct fact *fact)
{
	if (fact->kind == FACT_OBSERVATION)
		return fact->observation->channel == CHANNEL_COUNTER;
	return fact->kind == FACT_INTERVAL && (fact->interval->first->channel == CHANNEL_COUNTER ||
					       fact->interval->last->channel == CHANNEL_COUNTER);
}

const struct oracle pmu_userread = {
	.about = { .name = "pmu.userread",
		   .promise =
			   "the user page's offset plus the counter, and its times plus their age, agree with read",
		   .source = "perf_event.h, struct perf_event_mmap_page",
		   .needs = BIT(FEATURE_USER_READS) },
	.is_concerned = is_read_in_user_space,
	.restates = { &read_agree, &count_monotonic, &count_exact, &time_order, &time_monotonic,
		      &time_ceiling, &time_advances, &time_running },
};
