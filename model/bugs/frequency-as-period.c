#include "model/hook.h"

static bool forget_frequency(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->op->kind != OP_PERIOD || !event || !source_is_clock(event->source) ||
	    !event->attr.freq || !is_sampling(event))
		return false;
	event->attr.freq = false;
	event->period = MAX(SECOND / event->period, 1);
	return true;
}

const struct known_bug frequency_as_period = {
	.name = "frequency-as-period",
	.symptom =
		"a clock event opened with a frequency takes the value of IOC_PERIOD as nanoseconds",
	.cause = "perf_swevent_init_hrtimer() clears attr.freq",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "remember the mode, and convert the value. Passes.",
	.notes = "The manual speaks only of a period.",
	.on = { [BEFORE_OP] = forget_frequency },
};
