#include "base/clock.h"
#include "oracles/ring_content.h"

enum {
	MOST_HITS = 10000,
};

static bool adapts(const struct fact *fact, const struct event *event)
{
	return event && event->attr.freq && event_workload(event) != OP_KINDS &&
	       event->children_ever == 1 && event->ever_counted.most <= MOST_HITS &&
	       !(history(fact, ON_IT) & KIND(OP_PERIOD));
}

/*
 * perf_adjust_period() lengthens the period by an eighth after each sample that comes four times
 * too soon, so 80 of those outgrow any workload. Only a later sample or a tick takes up to two such
 * steps back, and time bounds their number.
 */
static void check_rate(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;

	if (!adapts(fact, ring->sampler))
		return;

	int64_t gap = (int64_t)(SECOND / (12 * ring->sampler->period + 4 * HIGHEST_HZ));
	struct sum needed = constant(0), allowed = elapsed(ring->drained.op, fact->op);

	sum_add(&needed, gap, records_of(fact->op, PERF_RECORD_SAMPLE));
	allowed.constant = 80 * gap;
	claim_at_most(out, needed, allowed, "the samples do not slow down towards the frequency");
}

/*
 * A tick that finds one hit takes that for HZ a second. The next sample still has the old period.
 * Later ones have no upper bound: each adjustment counts the period before last, so they overshoot.
 */
static bool follows_tick(const struct fact *fact)
{
	const struct event *event = fact->event;

	return event->period <= LOWEST_HZ / 4 && event->hits_before_tick &&
	       event->hits_before_tick <= 2 && fact->record->nth > event->hits_before_tick &&
	       !event->encoding && !event->attr.write_backward &&
	       !((history(fact, ON_IT) | history(fact, ON_A_GROUP)) & KIND(OP_RESET));
}

static void check_period(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event;
	struct value period = sampled(fact, PERF_SAMPLE_PERIOD, 8, "period");

	if (!value_exists(period) || history(fact, ON_IT) & KIND(OP_PERIOD))
		return;
	if (source_is_clock(event->source) && is_sampling(event))
		claim_field(fact, out, period,
			    constant((int64_t)(event->attr.freq ? SECOND / event->period
								: event->period)));
	else if (adapts(fact, event) && follows_tick(fact))
		claim_at_least(out, just(period), constant(2),
			       "the period is still 1, though a tick saw hits come too often");
	else if (adapts(fact, event))
		claim_at_least(out, just(period), constant(1), "the period is not positive");
}

const struct oracle period_frequency = {
	.about = { .name = "period.frequency",
		   .promise =
			   "with a frequency, the period adapts until samples come at about that rate; a timer's is exact",
		   .source = "perf_event_open(2), sample_freq; perf_adjust_period()" },
	.on = { [FACT_BATCH] = check_rate, [FACT_RECORD] = check_period },
};
