#include "model/hook.h"

/* The forking task's context is locked, so an ioctl waits only if that has the original. */
static bool leave_child_as_it_was(struct scene *scene)
{
	const op_set switching = KIND(OP_ENABLE) | KIND(OP_DISABLE) | KIND(OP_ENABLE_OWN) |
				 KIND(OP_DISABLE_OWN) | KIND(OP_MODIFY);
	const struct op *birth = scene->op;
	struct event *event = scene->event;
	bool has_missed = false;

	if (!op_is_birth(birth) || !is_in_task(event, (int)birth->arg[0]) ||
	    (birth->actor == event->task && !event->is_context_swapped))
		return false;

	struct racers racers = program_racers(scene->model->program, birth);
	for_each(call, &racers) {
		if (call > birth || call->actor == birth->actor ||
		    !(KIND(call->kind) & switching) || !op_reaches(scene->model, call, event))
			continue;
		for_each_bit(actor, event->is_context_swapped ? event->covers : BIT(birth->arg[0]))
			event->children[actor].is_on = MAYBE;
		if (call->kind == OP_MODIFY)
			event->watch = NONE;
		has_missed = true;
	}
	return has_missed;
}

const struct known_bug fork_misses_ioctl = {
	.name = "fork-misses-ioctl",
	.symptom =
		"an ENABLE, DISABLE or MODIFY_ATTRIBUTES misses the new child for good, if a task that inherited the event forks just then",
	.cause =
		"inherit_event() reads the state and the attributes before it takes child_mutex, and the ioctl goes through child_list in between",
	.is_erratic = true,
	.releases = { .has = "6.12.122 7.3.8" },
	.notes =
		"It needs CPUs that run in parallel. The witness's hold shows it nearly every time, unless the host is busy.",
	.on = { [ON_SETTLE] = leave_child_as_it_was },
};
