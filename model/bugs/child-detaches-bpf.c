#include "model/hook.h"

/* When the program was attached. */
struct then {
	uint64_t covers;
	unsigned children_ever;
};

static bool note_older_children(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->op->kind == OP_SET_BPF && !scene->has_failed && event)
		MEMO(scene, event, struct then) =
			(struct then){ event->covers, event->children_ever };
	return false;
}

static bool detach(struct scene *scene)
{
	struct event *event = scene->event;
	bool is_unsure = scene->actor == NONE || event->is_context_swapped;

	if (event->source != SOURCE_TRACEPOINT || event->gates_tracepoint == NO)
		return false;

	const struct then *then = bug_memo(scene, event, sizeof(*then));
	if (scene->actor != NONE &&
	    (event->is_context_swapped ? then->children_ever == event->children_ever
				       : then->covers >> scene->actor & 1))
		return false;
	event->gates_tracepoint = is_unsure ? MAYBE : NO;
	return true;
}

const struct known_bug child_detaches_bpf = {
	.name = "child-detaches-bpf",
	.symptom =
		"when a child that inherited a tracepoint event exits, the event's BPF program stops running",
	.cause =
		"perf_event_alloc() gives the child its parent's program, and perf_event_free_bpf_prog() detaches that from the tracepoint",
	.releases = { .has = "6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 6.16.3 6.17.13 "
			     "6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 7.3.11",
		      .lacks = "5.10.223 6.1.170 6.1.195" },
	.trial_fix = "a child only drops its reference. Passes.",
	.on = { [AFTER_OP] = note_older_children, [ON_CHILD_END] = detach },
};
