#include "model/hook.h"

static bool take_sig_data(struct scene *scene)
{
	struct event *event = scene->event;
	uint64_t data = (uint64_t)scene->op->arg[MODIFY_SIG_DATA];

	if (scene->op->kind != OP_MODIFY || !scene->has_failed || !event ||
	    event->source != SOURCE_BREAKPOINT || !event->attr.sigtrap ||
	    event->attr.size < ATTR_USUAL_SIZE || event->attr.sig_data == data)
		return false;
	event->attr.sig_data = data;
	return true;
}

/* The call never gets as far as the children, so theirs is that of the open, or of some MODIFY. */
static bool let_children_keep_theirs(struct scene *scene)
{
	const struct event *event =
		scene->fact->kind == FACT_SIGNALS ? scene->fact->signals->trapper : NULL;
	const struct op *ops = scene->model->program->items;
	int64_t seen;

	if (!event || !event->met.has[scene->bug] || event->children_ever == 1 ||
	    !bug_peek(scene, word_of(scene->fact->op, SIGNALS_TRAP_DATA, NULL), &seen))
		return false;
	for (const struct op *op = ops + event->opened_at; op < scene->op; op++)
		if (op->kind == OP_MODIFY ? op->arg[MODIFY_SIG_DATA] == seen
					  : event->open.attr.is.sig_data == (uint64_t)seen)
			scene->fact->signals->trap_data = (uint64_t)seen;
	return false;
}

const struct known_bug failed_modify_sets_sig_data = {
	.name = "failed-modify-sets-sig-data",
	.symptom = "a MODIFY_ATTRIBUTES that fails changes a breakpoint's sig_data all the same",
	.cause =
		"perf_event_modify_attr() copies sig_data before it checks the rest, and does not put it back",
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 "
			     "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 "
			     "7.3.11" },
	.trial_fix = "restore it on failure. Passes.",
	.on = { [AFTER_OP] = take_sig_data, [ON_FACT] = let_children_keep_theirs },
};
