#include <signal.h>

#include "oracles/oracle.h"

static void check_error_state(const struct fact *fact, struct checker *out)
{
	if (fact->read->is_in_error == YES)
		claim_equal(out, just(value_of(VALUE_RESULT, fact->op)), constant(0),
			    "the event left the error state without an ENABLE");
}

static void check_error_was_signalled(const struct fact *fact, struct checker *out)
{
	claim_at_least(out, fact->event->error_signal.taken, constant(1),
		       "the event entered the error state with no SIGIO");
}

static void check_error_signal(const struct fact *fact, struct checker *out)
{
	struct premises has_come = given(word_of(fact->op, SIGNALS_COUNT, "count"), IS_AT_LEAST, 1);

	if (!fact->signals->are_errors)
		return;
	claim_that(out, &has_come, just(word_of(fact->op, SIGNALS_CODE, "code")), IS_EQUAL,
		   constant(POLL_ERR), "the SIGIO for the error state does not say POLL_ERR");
	claim_that(out, &has_come, just(word_of(fact->op, SIGNALS_FD, "fd")), IS_EQUAL,
		   just(value_of(VALUE_RESULT, fact->signals->async_op)),
		   "the SIGIO for the error state names the wrong descriptor");
}

static bool has_always_led(const struct event *event)
{
	return event->encoding && event->open.arg[OPEN_GROUP] == NONE && event->children_ever == 1;
}

/* group_can_go_on(): a flexible exclusive group does not wait for pinned ones to go. */
static bool shuts_out(const struct event *exclusive, const struct event *other)
{
	return exclusive->attr.exclusive && (exclusive->attr.pinned || !other->attr.pinned) &&
	       exclusive->task == other->task &&
	       (other->task != NONE || exclusive->cpu == other->cpu);
}

static void check_exclusive(const struct fact *fact, struct checker *out)
{
	const struct event *event = fact->event, *other = fact->neighbours->other;
	struct sum running = just(fact->neighbours->own->value[RUNNING]);
	struct sum passed = elapsed(MIN(event->opened_at, other->opened_at), fact->op);

	if (!has_always_led(event) || !has_always_led(other) ||
	    !(shuts_out(event, other) || shuts_out(other, event)))
		return;
	sum_add(&running, 1, fact->neighbours->others->value[RUNNING]);
	claim_roughly(out, running, IS_AT_MOST, passed, "an exclusive group did not run alone");
}

/* It never waits for a counter, and only the error state empties its read. */
static void check_pinned(const struct fact *fact, struct checker *out)
{
	if (fact->event && fact->event->was_pinned)
		claim_too(out, AS(time_advances) | AS(time_running) | AS(time_stands) |
				       AS(read_layout_kept));
}

const struct oracle pmu_pinned = {
	.about = { .name = "pmu.pinned",
		   .promise =
			   "a pinned event runs whenever its target does, or reads as empty until ENABLE; an exclusive group runs alone",
		   .source = "perf_event_open(2), pinned and exclusive",
		   .needs = BIT(FEATURE_COUNTERS) },
	.on = { [FACT_READ] = check_error_state,
		[FACT_NEIGHBOURS] = check_exclusive,
		[FACT_SIGNALS] = check_error_signal,
		[FACT_ERROR_SIGNAL] = check_error_was_signalled },
	.on_any = check_pinned,
};
