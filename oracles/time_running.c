#include "oracles/oracle.h"

static bool gives_enabled(const struct observation *observation)
{
	return observation->is_whole[ENABLED] &&
	       (!is_measured(observation) || value_exists(observation->value[ENABLED]));
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->quantity != RUNNING || !span->has_ceiling)
		return;
	if (span->may_have_waited && !span->may_have_run)
		claim_at_most(out, span->growth, constant(0),
			      "time_running advanced while the task was on another CPU");
	if (!span->may_have_run || is_blind(fact->model, BLIND_MAY_WAIT, span->may_have_waited) ||
	    !gives_enabled(span->first) || !gives_enabled(span->last))
		return;

	struct sum enabled = difference(span->last->value[ENABLED], span->first->value[ENABLED]);
	claim_near(out, span->growth, IS_EQUAL, enabled, span->first->skew + span->last->skew,
		   "time_running parted from time_enabled, though nothing kept the event waiting");
}

const struct oracle time_running = {
	.about = { .name = "time.running",
		   .promise =
			   "a software event runs whenever it is enabled, except while its task is on another CPU",
		   .source =
			   "perf_event_open(2), PERF_FORMAT_TOTAL_TIME_RUNNING; event_filter_match()" },
	.on = { [FACT_INTERVAL] = check },
};
