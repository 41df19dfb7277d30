#include "model/hook.h"

static bool count_traps(struct scene *scene)
{
	if (scene->op->kind != OP_EXEC)
		return false;

	uint64_t *traps = bug_memo(scene, NULL, sizeof(*traps));
	*traps = 0;
	for_each_event(event, scene->model)
		*traps += event->attr.sigtrap && may_count_exec(scene->model, event, scene->actor);
	return *traps;
}

static bool send_traps(struct scene *scene)
{
	if (scene->op->kind == OP_EXEC && !scene->has_failed)
		range_add(&scene->model->actors[scene->actor].mailbox.traps,
			  (struct range){ 0, MEMO(scene, NULL, uint64_t) });
	return false;
}

const struct known_bug sigtrap_outlives_exec = {
	.name = "sigtrap-outlives-exec",
	.symptom =
		"a sigtrap event that overflows during an exec sends its SIGTRAP to the new program",
	.cause =
		"perf_sigtrap() does not ask whether the exec has removed the event since it overflowed",
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.16.3 6.17.13 6.18.15 "
			     "6.19.6 7.0.4 7.1.13 7.2.6 7.2.13",
		      .lacks = "6.12.122 7.3.8",
		      .fixed_in = "7.4" },
	.fix = { "6f083fbccd5f", "perf/core: Don't send SIGTRAP after exec removed the event" },
	.notes =
		"6.1.193 has the fix, and the bug all the same: there `__perf_pending_irq()` sends the signal at once, before the event is removed. We found no report of that.",
	.on = { [BEFORE_OP] = count_traps, [AFTER_OP] = send_traps },
};
