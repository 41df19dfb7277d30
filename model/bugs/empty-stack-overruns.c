#include "model/hook.h"

static bool tear_ring(struct scene *scene)
{
	const struct event *event = scene->event;

	if (!event->ring || !event->ring->is_backward ||
	    !(event->attr.sample_type & PERF_SAMPLE_STACK_USER) || event->attr.sample_stack_user)
		return false;
	event->ring->may_be_torn = true;
	return true;
}

static bool tear_by_output(struct scene *scene)
{
	return scene->op->kind == OP_BPF_OUTPUT && scene->event && tear_ring(scene);
}

static bool shift_later_parts(struct scene *scene)
{
	if (scene->fact->kind != FACT_RECORD)
		return false;

	struct sample_layout *layout = &scene->fact->record->layout;
	for (size_t i = 0; i + 1 < layout->count; i++) {
		if (layout->items[i].bit != PERF_SAMPLE_STACK_USER || layout->items[i].length)
			continue;
		layout->count = i + 1;
		layout->end = 0;
		return true;
	}
	return false;
}

const struct known_bug empty_stack_overruns = {
	.name = "empty-stack-overruns",
	.symptom =
		"a sample with PERF_SAMPLE_STACK_USER and a stack size of 0 is written a word longer than its header says, which shifts its later fields, and in a backward ring destroys the record before it",
	.cause =
		"perf_output_sample_ustack() writes dyn_size for an empty dump, and perf_prepare_sample() leaves no room for it",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "leave `dyn_size` out, as the manual says. Passes.",
	.notes =
		"Earlier report: an automated review of an Alpha patch on linux-perf-users (28 October 2026, `<sashiko-outbox-188288@kernel.org>`) notes in passing that the two functions disagree when the size is 0.",
	.on = { [ON_HIT] = tear_ring, [BEFORE_OP] = tear_by_output, [ON_FACT] = shift_later_parts },
};
