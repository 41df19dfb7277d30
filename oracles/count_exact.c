#include "oracles/oracle.h"

static struct sum cycles_in(const struct sum *time, int64_t per_nanosecond, int64_t more)
{
	struct sum cycles = constant(more);

	for (size_t i = 0; i < time->count; i++)
		sum_add(&cycles, per_nanosecond * time->terms[i].factor, time->terms[i].value);
	return cycles;
}

/* This is what shows a RESET that a running counter ignores. */
static void check_cycles(const struct fact *fact, struct checker *out)
{
	enum {
		SMALLEST_LEAP = 1 << 30,
	};
	const struct interval *span = fact->interval;
	bool may_leap = !offers(fact->model->features, FEATURE_STEADY_COUNTERS);
	const char *complaint = "there are more cycles than any CPU runs in that time";

	if (!span->has_ceiling || !span->may_have_run || span->longest.count > MAX_TERMS)
		return;

	/* A sampling event leaps to the end of its period, however near that is. */
	if (!is_blind(fact->model, BLIND_LEAPING_CYCLES, may_leap && is_sampling(fact->event)))
		claim_make(out, &(struct claim){
					.complaint = complaint,
					.count = may_leap ? 2 : 1,
					.alternatives = {
						{ span->growth,
						  cycles_in(&span->longest, FASTEST_GIGAHERTZ, 0),
						  IS_AT_MOST, true },
						{ span->growth, constant(SMALLEST_LEAP),
						  IS_AT_LEAST, false } } });
	if (may_leap)
		claim_roughly(out, span->growth, IS_AT_MOST,
			      cycles_in(&span->longest, LEAPING_GIGAHERTZ, LONGEST_LEAP),
			      complaint);
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;
	struct range due = { span->has_floor ? span->hits.least : 0,
			     span->has_ceiling ? span->hits.most : UNBOUNDED };

	if (span->quantity != COUNT || source_is_clock(fact->event->source))
		return;
	if (counts_cycles(fact->event))
		check_cycles(fact, out);
	else
		is_blind(fact->model, BLIND_NOISY_COUNT, span->hits.most == UNBOUNDED);
	if (!span->has_floor && !due.most)
		claim_at_most(out, span->growth, constant(0), "the count is wrong");
	else
		claim_within(out, NULL, span->growth, due, "the count is wrong");
}

const struct oracle count_exact = {
	.about = { .name = "count.exact",
		   .promise =
			   "a workload adds exactly its size to each event that should see it, and nothing to any other",
		   .source = "perf_event_open(2), DESCRIPTION and Arguments" },
	.on = { [FACT_INTERVAL] = check },
};
