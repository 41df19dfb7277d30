#include "base/clock.h"
#include "oracles/oracle.h"

enum {
	THROTTLE_SIZE = 32
};

/* Whether every writer is in one group, which is throttled as one and whose leader logs that. */
static bool is_of_one_group(const struct fact *fact)
{
	return offers(fact->model->features, FEATURE_GROUP_THROTTLE) &&
	       !fact->batch->ring->has_outsiders;
}

static void check_rate(const struct fact *fact, struct checker *out)
{
	const struct event *timer = fact->batch->ring->sampler;
	int64_t period = (int64_t)MIN(timer->shortest_period, SECOND);
	struct sum covered = constant(0), allowed = fact->batch->longest;

	/* Each child event may start late in a period, and one sample may be overdue. */
	allowed.constant += 2 * period * timer->children_ever;
	sum_add(&covered, period, records_of(fact->op, PERF_RECORD_SAMPLE));
	claim_roughly(out, covered, IS_AT_MOST, allowed, "the timer sampled faster than asked");
}

/*
 * The sample that reaches a tick's share of perf_event_max_sample_rate brings a THROTTLE record. So
 * the other samples stay below that rate, but for the ticks that the drain sees only a part of.
 * A kernel that throttles whole groups writes that record for the leader alone.
 */
static void check_limit(const struct fact *fact, struct checker *out)
{
	const struct model *model = fact->model;
	const struct ring *ring = fact->batch->ring;

	if (is_blind(model, BLIND_UNCHECKED_THROTTLE,
		     ring->highest_rate >= USUAL_SAMPLE_RATE || ring->sampler->children_ever > 1 ||
			     ring->sampler->rings_ever > 1 ||
			     (ring->sampler->was_ever_member && !is_of_one_group(fact)) ||
			     model->has_had_hotplug))
		return;

	int64_t gap = (int64_t)(SECOND / ring->highest_rate);
	int64_t share = (int64_t)(ring->highest_rate + LOWEST_HZ - 1) / LOWEST_HZ;
	struct sum needed = constant(0), allowed = elapsed(ring->drained.op, fact->op);
	struct premises none_lost = given(value_of(VALUE_LOST, fact->op), IS_EQUAL, 0);

	sum_add(&needed, gap, records_of(fact->op, PERF_RECORD_SAMPLE));
	sum_add(&needed, -gap * share, records_of(fact->op, PERF_RECORD_THROTTLE));
	/* The drain before may have come between a THROTTLE record and its sample. */
	allowed.constant = gap * (share + 2 * (share - 1) * (1 + model->migrations));
	claim_that(out, &none_lost, needed, IS_AT_MOST, allowed,
		   "the timer passed perf_event_max_sample_rate without being throttled");
}

static struct value sample_time(const struct fact *fact, uint32_t nth, int offset)
{
	return (struct value){ .kind = VALUE_FIELD,
			       .op = (uint32_t)fact->op,
			       .type = PERF_RECORD_SAMPLE,
			       .nth = nth,
			       .offset = offset,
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
	int offset = record_offset(PERF_RECORD_SAMPLE, &timer->attr, PERF_SAMPLE_TIME);

	if (!offset || timer->children_ever > 1)
		return;

	struct claim claim;
	struct sum span = difference(sample_time(fact, GAPS, offset), sample_time(fact, 0, offset));
	struct sum least = constant((GAPS - 1) * (int64_t)MIN(timer->shortest_period, SECOND));

	claim_begin(&claim, "the timer's samples are closer than its period");
	claim_allow(&claim, &span, IS_AT_LEAST, &least)->allows_drift = true;
	claim.premises = given(records_of(fact->op, PERF_RECORD_SAMPLE), IS_AT_LEAST, GAPS + 1);
	claim_make(out, &claim);
}

/* A counter's interrupt may be on its way when another member stops the group. */
static bool stops_at_once(const struct ring *ring)
{
	return ring->first_writer->children_ever == 1 &&
	       (!ring->first_writer->shares_pmu || ring->samplers < 2);
}

static void check_order(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	struct premises none_lost = given(value_of(VALUE_LOST, fact->op), IS_EQUAL, 0);
	bool is_alone = ring->sampler && !ring->is_shared && ring->sampler->children_ever == 1;

	if (ring->due[PERF_RECORD_THROTTLE].most && fact->batch->is_intact &&
	    (is_alone || (is_of_one_group(fact) && stops_at_once(ring))))
		claim_within(out, &none_lost, just(value_of(VALUE_MISORDERED, fact->op)),
			     (struct range){
				     0, ring->may_throttle_twice ? ring->size / THROTTLE_SIZE : 0 },
			     "THROTTLE and UNTHROTTLE do not alternate");
}

static void check_members_are_silent(const struct fact *fact, struct checker *out)
{
	struct sum records = just(records_of(fact->op, PERF_RECORD_THROTTLE));

	sum_add(&records, 1, records_of(fact->op, PERF_RECORD_UNTHROTTLE));
	if (offers(fact->model->features, FEATURE_GROUP_THROTTLE) &&
	    !fact->batch->ring->has_had_leader)
		claim_that(out, &fact->batch->is_roomy, records, IS_EQUAL, constant(0),
			   "a member logs throttling, which is for its leader to do");
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;

	if (ring->samplers &&
	    !is_blind(fact->model, BLIND_UNCHECKED_RATE,
		      !ring->sampler || !fact->batch->is_intact) &&
	    source_is_clock(ring->sampler->source)) {
		check_spacing(fact, out);
		check_rate(fact, out);
		check_limit(fact, out);
	}
	check_order(fact, out);
	check_members_are_silent(fact, out);
}

/* Only whole ticks make a timer's samples due. */
static void check_liveness(const struct fact *fact, struct checker *out)
{
	if (fact->kind == FACT_BATCH && fact->event && source_is_clock(fact->event->source))
		claim_too(out, AS(period_spacing));
}

const struct oracle period_throttle = {
	.about = { .name = "period.throttle",
		   .promise =
			   "a timer samples no faster than asked or allowed, THROTTLE and UNTHROTTLE alternate, and a throttled timer samples again",
		   .source =
			   "perf_event_open(2), sample_period, perf_event_max_sample_rate and PERF_RECORD_THROTTLE" },
	.on = { [FACT_BATCH] = check },
	.on_any = check_liveness,
};
