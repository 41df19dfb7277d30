#include "oracles/oracle.h"

/* Its own timer has run from one to the other. */
static bool is_between_own_samples(const struct fact *fact)
{
	const struct event *event = fact->event;

	return fact->interval->first->channel == CHANNEL_SAMPLE &&
	       fact->interval->last->channel == CHANNEL_SAMPLE && event->children_ever == 1 &&
	       !event->was_ever_member && !event->regrouped_at;
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;
	/* Others' installs reschedule it at any time, and it counts only while it is in. */
	bool may_miss_holes =
		fact->event->source == SOURCE_CPU_CLOCK && is_host(fact->model->features);

	if (span->quantity != COUNT || !source_is_clock(fact->event->source))
		return;
	if (span->has_ceiling && !span->may_have_run)
		claim_at_most(out, span->growth, constant(0),
			      "the clock counted while it could not run");
	if (span->has_ceiling && span->may_have_run)
		claim_roughly(out, span->growth, IS_AT_MOST, span->longest,
			      "the clock counted more time than it can have run");
	if (span->has_floor && is_between_own_samples(fact))
		claim_at_least(out, span->growth, constant(1),
			       "the clock stood still between its own samples");
	if (span->has_floor && span->shortest.count &&
	    !is_blind(fact->model, BLIND_THROTTLED_CLOCK,
		      fact->event->may_be_throttled || may_miss_holes))
		claim_roughly(out, span->growth, IS_AT_LEAST, span->shortest,
			      "the clock counted less time than it ran");
}

const struct oracle time_clock = {
	.about = { .name = "time.clock",
		   .promise =
			   "a clock's count grows as the time that it runs does, unless it is throttled",
		   .source =
			   "perf_event_open(2), PERF_COUNT_SW_CPU_CLOCK and PERF_COUNT_SW_TASK_CLOCK" },
	.on = { [FACT_INTERVAL] = check },
};
