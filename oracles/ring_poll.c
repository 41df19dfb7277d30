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

const struct oracle ring_poll = {
	.about = { .name = "ring.poll",
		   .promise =
			   "poll wakes at wakeup_events or the watermark, once each, and says HUP when every task is gone",
		   .source = "perf_event_open(2), wakeup_events; is_event_hup()" },
	.on = { [FACT_POLL] = check },
};
