#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;
	struct premises long_enough = { 1, { span->had_its_turn } };

	if (span->quantity == RUNNING && span->has_floor && value_exists(span->had_its_turn.value))
		claim_that(out, &long_enough, span->growth, IS_AT_LEAST, constant(1),
			   "a multiplexed event did not get its turn");
}

static bool is_multiplexed(const struct fact *fact)
{
	return fact->event && fact->event->causes & CAUSE_MULTIPLEXING;
}

const struct oracle pmu_rotation = {
	.about = { .name = "pmu.rotation",
		   .promise =
			   "when events outnumber counters, each flexible group that fits gets its turn, and gains enabled time on every channel while it waits",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_RUNNING; perf_rotate_context()",
		   .needs = BIT(FEATURE_COUNTERS) },
	.on = { [FACT_INTERVAL] = check },
	.is_concerned = is_multiplexed,
	.restates = { &time_advances, &time_running, &time_order, &time_monotonic, &read_agree },
};
