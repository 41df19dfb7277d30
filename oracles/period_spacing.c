#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	claim_within(out, &fact->batch->is_roomy, just(records_of(fact->op, PERF_RECORD_SAMPLE)),
		     fact->batch->ring->due[PERF_RECORD_SAMPLE], "the number of samples is wrong");
}

const struct oracle period_spacing = {
	.about = { .name = "period.spacing",
		   .promise =
			   "with period P, N exact events give N/P samples, across disable, enable and migration",
		   .source = "perf_event_open(2), sample_period" },
	.on = { [FACT_BATCH] = check },
};
