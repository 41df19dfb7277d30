#include "base/clock.h"
#include "oracles/oracle.h"

static void check_rate(const struct fact *fact, struct checker *out)
{
	const struct event *timer = fact->batch->ring->sampler;
	int64_t period = (int64_t)MIN(timer->shortest_period, SECOND);
	struct sum covered = constant(0), allowed = fact->batch->longest;

	/* Each copy may start with a period nearly run out, and one sample may be overdue. */
	allowed.constant += 2 * period * timer->copies_ever;
	sum_add(&covered, period, records_of(fact->op, PERF_RECORD_SAMPLE));
	claim_roughly(out, covered, IS_AT_MOST, allowed, "the timer sampled faster than asked");
}

static struct value sample_time(const struct fact *fact, uint32_t nth, int word)
{
	return (struct value){ .kind = VALUE_FIELD,
			       .op = (uint32_t)fact->op,
			       .type = PERF_RECORD_SAMPLE,
			       .nth = nth,
			       .offset = 8 * (uint32_t)word,
			       .size = 8,
			       .name = "time" };
}

/* This shows even where a stall has cost many samples. The first may be up to a period late. */
static void check_spacing(const struct fact *fact, struct checker *out)
{
	enum {
		GAPS = 6
	};
	const struct event *timer = fact->batch->ring->sampler;
	int word = sample_layout(&timer->attr, 1).time;

	if (word == NONE || timer->copies_ever > 1)
		return;

	struct claim claim = { .complaint = "the timer's samples are closer than its period",
			       .count = 1 };
	struct comparison *span = &claim.alternatives[0];
	span->seen = just(sample_time(fact, GAPS, word));
	sum_add(&span->seen, -1, sample_time(fact, 0, word));
	span->relation = IS_AT_LEAST;
	span->bound = constant((GAPS - 1) * (int64_t)MIN(timer->shortest_period, SECOND));
	span->allows_drift = true;
	premises_add(&claim.premises, records_of(fact->op, PERF_RECORD_SAMPLE), IS_AT_LEAST,
		     GAPS + 1);
	claim_make(out, &claim);
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	struct premises none_lost = { 1, { { value_of(VALUE_LOST, fact->op), IS_EQUAL, 0 } } };

	if (!ring->sampler || !fact->batch->is_intact)
		return;
	if (source_is_clock(ring->sampler->source)) {
		check_spacing(fact, out);
		check_rate(fact, out);
	}
	if (ring->due[PERF_RECORD_THROTTLE].most && !ring->is_shared &&
	    ring->sampler->copies_ever == 1)
		claim_that(out, &none_lost, just(value_of(VALUE_MISORDERED, fact->op)), IS_EQUAL,
			   constant(0), "THROTTLE and UNTHROTTLE do not alternate");
}

const struct oracle period_throttle = {
	.about = { .name = "period.throttle",
		   .promise =
			   "a timer samples no faster than asked, and THROTTLE and UNTHROTTLE alternate",
		   .source = "perf_event_open(2), sample_period and PERF_RECORD_THROTTLE" },
	.on = { [FACT_BATCH] = check },
};
