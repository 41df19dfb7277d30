#include "model/hook.h"

/* The program's verdict is its cookie, so it drops every sample of such a child. */
static bool forget_cookie(struct scene *scene)
{
	struct event *event = scene->event;
	uint64_t newborn = event->covers & ~MEMO(scene, event, uint64_t);

	MEMO(scene, event, uint64_t) = event->covers;
	if (!newborn || !event->is_linked || source_is_tracing(event->source) ||
	    event->children[next_bit(newborn, 0)].drops_samples == YES)
		return false;
	for_each_bit(actor, event->is_context_swapped ? event->covers : newborn)
		event->children[actor].drops_samples = event->is_context_swapped ? MAYBE : YES;
	return true;
}

const struct known_bug cookie_skips_children = {
	.name = "cookie-skips-children",
	.symptom = "in a child that inherited an event, bpf_get_attach_cookie() gives 0",
	.cause = "perf_event_alloc() gives the child its parent's program, and not its bpf_cookie",
	.releases = { .has = "6.1.195 6.12.43 6.12.122 6.12.123 7.3.4 7.3.8 7.3.11" },
	.on = { [ON_SETTLE] = forget_cookie },
};
