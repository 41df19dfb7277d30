#include "model/hook.h"

static bool keeps_stop_state(const struct event *event)
{
	return !source_is_software(event->source) && !event->encoding;
}

struct limit {
	bool was_hit, may_be_spent;
};

static bool note_hit(struct scene *scene)
{
	struct event *event = scene->event;

	if (event->event_limit && keeps_stop_state(event))
		MEMO(scene, event, struct limit).was_hit = true;
	return false;
}

static bool may_be_stopped(struct scene *scene)
{
	return MEMO(scene, scene->event, struct limit).may_be_spent;
}

/* If it is throttled, it may be scheduled out before the tick has started its group again. */
static bool note_stop(struct scene *scene)
{
	struct event *event = scene->event;
	struct limit *limit = &MEMO(scene, event, struct limit);

	limit->may_be_spent |=
		limit->was_hit && (!event->event_limit || event->event_limit_is_unknown);
	return event->was_ever_stopped && keeps_stop_state(event);
}

const struct known_bug spent_event_stays_stopped = {
	.name = "spent-event-stays-stopped",
	.symptom =
		"a breakpoint, tracepoint or probe event that has spent its REFRESH counts nothing when it is enabled again",
	.cause =
		"__perf_event_overflow() stops it, and neither hw_breakpoint_add() nor perf_trace_add() clears PERF_HES_STOPPED",
	.other_witnesses = { "spent-event-stays-stopped-tracepoint" },
	.releases = { .has = "6.16.12 6.17.13 6.18.15 6.19.14 7.0.13 7.1.13 7.2.13 7.3.4",
		      .lacks = "6.1.195 6.12.122 7.3.8",
		      .fixed_in = "7.4" },
	.fix = { NULL, "perf/hw_breakpoint: Clear stop state in hw_breakpoint_add()" },
	.notes =
		"It also takes \"tracing/perf: Clear stop state in perf_trace_add()\". A member of a throttled group stays stopped likewise.",
	.on = { [ON_HIT] = note_hit,
		[ON_SETTLE] = note_stop,
		[ON_SWITCH_ON] = may_be_stopped,
		[ON_QUESTION] = bug_may_miss_hits },
};
