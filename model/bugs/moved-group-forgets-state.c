#include "model/hook.h"

static bool switch_as_opened(struct scene *scene)
{
	const struct event *mover = scene->event;
	bool switches = false;

	if (scene->op->kind != OP_OPEN || !mover || !mover->leader ||
	    mover->leader->moved_by != mover)
		return false;
	for_each_member(member, scene->model, mover) {
		int task = MAX(member->task, 0);
		enum certainty at_open = certain(!member->attr.disabled);

		if (member->children[task].is_on == at_open)
			continue;
		switch_child(scene->model, member, task, at_open);
		switches = true;
	}
	return switches;
}

const struct known_bug moved_group_forgets_state = {
	.name = "moved-group-forgets-state",
	.symptom =
		"when a hardware event joins a software group, each member is on or off again as it was opened",
	.cause =
		"perf_event_open() moves the group with perf_event__state_init(), which goes by attr.disabled",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix = "record each member's state before the move. Passes.",
	.on = { [AFTER_OP] = switch_as_opened },
};
