#include "model/hook.h"

static bool send_nothing(struct scene *scene)
{
	return bug_denies(scene, SIGNALS_WAKEUP);
}

const struct known_bug watermark_sends_no_signal = {
	.name = "watermark-sends-no-signal",
	.symptom = "a ring that passes its watermark wakes poll, but sends no SIGIO",
	.cause = "perf_output_wakeup() does not set pending_kill, so only an overflow signals",
	.releases = { .has = "6.1.195", .lacks = "6.12.122 7.3.8", .fixed_in = "6.10" },
	.fix = { NULL, "perf/ring_buffer: Trigger IO signals for watermark_wakeup" },
	.on = { [ON_QUESTION] = send_nothing },
};
