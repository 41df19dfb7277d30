#include "oracles/oracle.h"

static bool has_neighbours(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_BYSTANDER;
}

const struct oracle count_bystander = {
	.about = { .name = "count.bystander",
		   .promise =
			   "opening, closing or changing another event costs this one no count and no sample",
		   .source = "perf_event_open(2), DESCRIPTION; ctx_resched()" },
	.is_concerned = has_neighbours,
	.restates = { &count_exact, &period_spacing, &overflow_signal, &time_stands,
		      &time_advances },
};
