#include "model/hook.h"

/* A child event takes its own task's mutex. */
static bool races_with_prctl(struct scene *scene)
{
	const struct op *op = scene->op;

	if (op->kind != OP_MODIFY || !op->arg[MODIFY_TYPE] || !scene->event)
		return false;

	struct racers racers = program_racers(scene->model->program, op);
	for_each(other, &racers)
		if (other->actor != op->actor &&
		    (other->kind == OP_ENABLE_OWN || other->kind == OP_DISABLE_OWN) &&
		    scene->event->covers & BIT(other->actor))
			return true;
	return false;
}

const struct known_bug modify_deadlocks_prctl = {
	.name = "modify-deadlocks-prctl",
	.symptom =
		"a MODIFY_ATTRIBUTES that changes a breakpoint's type, and a prctl by its task that switches events, wait for each other for ever",
	.cause =
		"the ioctl holds ctx->mutex when bp_constraints_lock() takes the task's perf_event_mutex; perf_event_task_enable() and _disable() take the two in the other order",
	.is_erratic = true,
	.is_harmful = true,
	.releases = { .has = "6.12.122 7.3.8" },
	.crashes = { "task hung in perf_event_task_disable", "task hung in perf_event_task_enable",
		     "task hung in bp_constraints_lock" },
	.on = { [BEFORE_OP] = races_with_prctl },
};
