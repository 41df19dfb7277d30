#include "model/hook.h"

static bool fall_short(struct scene *scene)
{
	struct observation *read = scene_observation(scene);
	int64_t count, range = INT64_C(1) << 32;

	if (!read || read->channel != CHANNEL_COUNTER || !scene->event->page_is_from_call ||
	    !bug_peek(scene, read->value[COUNT], &count) || count >= 0)
		return false;

	/* x86's counters have 40 or 48 bits. */
	if (!is_arm64(scene->model->features))
		range <<= count < -(INT64_C(1) << 40) ? 16 : 8;
	read->error[COUNT].above -= range;
	read->error[COUNT].below += range;
	return true;
}

const struct known_bug counter_offset_wraps = {
	.name = "counter-offset-wraps",
	.symptom =
		"after RESET, or an mmap that follows a read, the user page's offset plus the counter is short by the counter's whole range",
	.cause =
		"armpmu_event_update() stores prev_count without its sign, and perf_event_update_userpage() subtracts that from the count",
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix = "sign-extend `prev_count`. Passes.",
	.notes =
		"Earlier report: none found for arm64. [perf_event_tests pull request 11](https://github.com/deater/perf_event_tests/pull/11) (2016) shows a like jump of 2^48 on x86; we have not shown that the cause is the same.",
	.on = { [ON_FACT] = fall_short },
};
