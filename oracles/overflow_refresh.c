#include <signal.h>

#include "oracles/oracle.h"

/* When a timer overflows is unknown, but a signal for each that was allowed ends with the last. */
static void check_timer(const struct fact *fact, struct checker *out)
{
	const struct event *timer = fact->signals->sender;

	if (!timer || fact->signals->has_other_causes || !source_is_clock(timer->source) ||
	    !timer->ever_allowed || timer->ever_allowed >= UNBOUNDED || timer->is_opaque)
		return;

	struct premises all_came = given(word_of(fact->op, SIGNALS_COUNT, "count"), IS_AT_LEAST,
					 (int64_t)timer->ever_allowed);
	claim_that(out, &all_came, just(word_of(fact->op, SIGNALS_CODE, "code")), IS_EQUAL,
		   constant(POLL_HUP), "the last SIGIO does not say POLL_HUP");
}

static void check(const struct fact *fact, struct checker *out)
{
	const struct mailbox *due = fact->signals;
	struct premises none_merged = no_signal_merged(fact);

	check_timer(fact, out);
	if (due->ends_with_hangup && !due->is_mixed && due->overflows.least)
		claim_that(out, &none_merged, just(word_of(fact->op, SIGNALS_CODE, "code")),
			   IS_EQUAL, constant(POLL_HUP), "the last SIGIO does not say POLL_HUP");
}

/* The event runs until the last overflow that was allowed, and no longer. */
static void check_limit(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_IT) & KIND(OP_REFRESH))
		claim_too(out, COUNTS | TIMES | OVERFLOWS);
}

/* When a counter or a timer overflows is unknown, but not how often it may. */
static void check_total(const struct fact *fact, struct checker *out)
{
	const struct ring *ring = fact->batch->ring;
	const struct event *event = ring->sampler;

	if (event && (event->encoding || source_is_clock(event->source)) && !event->attr.freq &&
	    event->ever_allowed < UNBOUNDED && !event->is_opaque && !ring->is_read_in_place)
		claim_at_most(out, ring->ever_delivered, constant((int64_t)event->ever_allowed),
			      "there are more samples than REFRESH allowed");
}

const struct oracle overflow_refresh = {
	.about = { .name = "overflow.refresh",
		   .promise =
			   "REFRESH n allows n more overflows; then the event is disabled, and the signal says POLL_HUP",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_REFRESH" },
	.on = { [FACT_BATCH] = check_total, [FACT_SIGNALS] = check },
	.on_any = check_limit,
};
