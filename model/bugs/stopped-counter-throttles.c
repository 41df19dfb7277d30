#include "model/hook.h"

/* It takes a counter that overflows just as another sampler of its group is throttled. */
static bool overflow_late(struct scene *scene)
{
	struct event *counter = scene->event;
	struct ring *ring = leader_of(counter)->ring;

	if (!ring || !counter->encoding || !is_sampling(counter) || !counter->may_be_stopped)
		return false;
	for_each_member(other, scene->model, counter) {
		if (other != counter && is_sampling(other)) {
			ring->may_throttle_twice = true;
			return true;
		}
	}
	return false;
}

const struct known_bug stopped_counter_throttles = {
	.name = "stopped-counter-throttles",
	.symptom =
		"when two counters of a group overflow together, the group logs THROTTLE twice with no UNTHROTTLE in between",
	.cause =
		"armv8pmu_handle_irq() goes on to the counters that perf_event_throttle_group() has just stopped, and __perf_event_account_interrupt() does not look for MAX_INTERRUPTS",
	.releases = { .has = "7.3.8 7.3.11" },
	.notes =
		"It came with throttling by group. By the source, the same step can wrap the leader's `hw.interrupts`, so that the tick no longer starts the group again; that was not tried.",
	.on = { [ON_SETTLE] = overflow_late },
};
