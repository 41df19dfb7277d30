#include "model/hook.h"

static bool spare_children(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->op->kind != OP_SET_BPF || scene->has_failed || scene->op->arg[ARG_VALUE] ||
	    !event || source_is_tracing(event->source) || !event_has_children(event))
		return false;
	for_each_bit(actor, event->covers | BIT(event->task))
		event->children[actor].drops_samples =
			event->is_context_swapped || !(event->covers & BIT(actor))
				? MAYBE
				: certain(actor == event->task);
	return true;
}

static bool leave_with_children(struct scene *scene)
{
	const struct event *event = scene->event;

	if (scene->question != UNLINKS || !event_has_children(event) ||
	    event->children[scene->actor].drops_samples == NO)
		return false;
	scene->answer = event->is_context_swapped ? MAYBE : certain(scene->actor == event->task);
	return true;
}

/* A new child has the original's program, and may swap with a task that has not. */
static bool mix_up_children(struct scene *scene)
{
	struct event *event = scene->event;
	bool differ = false;

	for_each_bit(actor, event->covers)
		differ |= event->children[actor].drops_samples !=
			  event->children[scene->actor].drops_samples;
	for_each_bit(actor, differ ? event->covers : 0)
		event->children[actor].drops_samples = MAYBE;
	return differ;
}

const struct known_bug bpf_skips_children = {
	.name = "bpf-skips-children",
	.symptom = "SET_BPF does not filter the samples of existing children",
	.cause = "perf_event_set_bpf_handler() sets the parent's program alone",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "give each child the program. Passes.",
	.notes =
		"Nor does closing a link take the program from them. The manual is silent on children.",
	.on = { [AFTER_OP] = spare_children,
		[ON_CLONE] = mix_up_children,
		[ON_QUESTION] = leave_with_children },
};
