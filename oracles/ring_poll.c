#include <poll.h>

#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	struct sum events = just(word_of(fact->op, 0, "events"));
	int64_t asked = op_of(fact)->arg[ARG_VALUE];
	struct premises has_woken = given(events.terms[0].value, IS_UNEQUAL, 0);

	if (fact->poll->is_in_error == YES) {
		claim_equal(out, events, constant(POLLERR), "poll does not say POLLERR");
		return;
	}
	if (fact->poll->hangs_up) {
		claim_equal(out, events, constant(POLLHUP), "poll does not say POLLHUP");
		return;
	}
	claim_that(out, NULL, events, IS_UNEQUAL, constant(POLLHUP),
		   "poll says POLLHUP while a task is left");
	if (fact->poll->is_ready == YES)
		claim_equal(out, events, constant(asked & (POLLIN | POLLRDNORM)),
			    "poll missed a wakeup");
	if (fact->poll->is_ready == NO)
		claim_equal(out, events, constant(0), "poll woke with no cause");
	if (fact->poll->is_ready == MAYBE)
		claim_that(out, &has_woken, events, IS_EQUAL,
			   constant(asked & (POLLIN | POLLRDNORM)),
			   "poll gave other events than were asked for");
}

static void check_sleeper(const struct fact *fact, struct checker *out)
{
	claim_equal(out, just(word_of(fact->op, 0, "asleep")), constant(0),
		    "a task that is blocked in poll was not woken");
}

static void check_watermark(const struct fact *fact, struct checker *out)
{
	static const char *const complaints[WAITERS] = {
		[BY_POLL] = "the ring passed its watermark, and poll missed that",
		[BY_SIGNAL] = "the ring passed its watermark, and no SIGIO came",
	};

	for (enum waiter waiter = 0; waiter < WAITERS; waiter++) {
		struct value seen = fact->batch->ring->waiters[waiter].was_due;

		if (value_exists(seen))
			claim_that(out, &fact->batch->is_roomy, just(seen), IS_UNEQUAL, constant(0),
				   complaints[waiter]);
	}
}

const struct oracle ring_poll = {
	.about = { .name = "ring.poll",
		   .promise =
			   "poll, epoll and SIGIO wake at wakeup_events or the watermark, once each, and poll says HUP when every task is gone",
		   .source = "perf_event_open(2), wakeup_events; is_event_hup()" },
	.on = { [FACT_POLL] = check,
		[FACT_SLEEPER] = check_sleeper,
		[FACT_BATCH] = check_watermark },
};
