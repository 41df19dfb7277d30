#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;
	struct premises long_enough = { 1, { span->had_its_turn } };

	if (span->quantity == RUNNING && span->has_floor && value_exists(span->had_its_turn.value))
		claim_that(out, &long_enough, span->growth, IS_AT_LEAST, constant(1),
			   "a multiplexed event did not get its turn");
}

static void check_pulses(const struct fact *fact, struct checker *out)
{
	claim_at_least(out, *fact->pulses, constant((int64_t)fact->model->pulses_counted),
		       "a counter was idle while an event waited");
}

/* Its enabled time grows while it waits, and every channel says so. */
static void check_waiting(const struct fact *fact, struct checker *out)
{
	if (fact->event && fact->event->was_multiplexed)
		claim_too(out, AS(time_advances) | AS(time_running) | AS(time_order) |
				       AS(time_monotonic) | AS(read_agree));
}

const struct oracle pmu_rotation = {
	.about = { .name = "pmu.rotation",
		   .promise =
			   "when events outnumber counters, each flexible group that fits gets its turn, and gains enabled time on every channel while it waits; no counter is idle meanwhile",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_RUNNING; perf_rotate_context()",
		   .needs = BIT(FEATURE_COUNTERS) },
	.on = { [FACT_INTERVAL] = check, [FACT_PULSES] = check_pulses },
	.on_any = check_waiting,
};
