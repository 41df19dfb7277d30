#include "model/hook.h"

static bool switch_as_opened(struct scene *scene)
{
	struct event *event = scene->event;

	if (scene->op->kind != OP_MODIFY || !scene->has_failed || !event ||
	    event->source != SOURCE_BREAKPOINT)
		return false;

	/* It stops at the first of parent and children that refuses, which may be any. */
	if (event->watch == NONE ||
	    (event_has_children(event) && (event->is_context_swapped || event->attr_is_stale))) {
		event->watch = NONE;
		if (scene->op->arg[MODIFY_TYPE] && !watches_code(event))
			event->attr.bp_type |= (uint32_t)scene->op->arg[MODIFY_TYPE];
		event->attr_is_stale = event->is_vague = true;
		for_each_bit(actor, event->covers) {
			event->children[actor].is_on = MAYBE; /* it may be off for a moment */
			switch_child(scene->model, event, actor, MAYBE);
		}
	} else if (event->covers & BIT(MAX(event->task, 0))) {
		switch_child(scene->model, event, MAX(event->task, 0), NO);
		model_settle(scene->model);
		switch_child(scene->model, event, MAX(event->task, 0),
			     certain(!event->attr.disabled));
	}
	return true;
}

const struct known_bug failed_modify_switches = {
	.name = "failed-modify-switches",
	.symptom = "a MODIFY_ATTRIBUTES that fails turns a breakpoint on or off",
	.cause =
		"perf_event_modify_breakpoint() disables it first, and then goes by attr.disabled, which ENABLE and DISABLE do not update",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "restore the state on failure. Passes.",
	.on = { [AFTER_OP] = switch_as_opened },
};
