#include <errno.h>

#include "model/hook.h"

/* Any program since the boot may have used up perf_event_mlock_kb. */
static bool charge_process(struct scene *scene)
{
	const struct model *model = scene->model;

	if (scene->fact->kind == FACT_CALL &&
	    model->task_set.unprivileged & BIT(scene->op->actor) &&
	    (scene->op->kind == OP_MMAP || scene->op->kind == OP_MMAP_AUX)) {
		may_fail(scene->fact->call, EPERM);
		return true;
	}
	if (scene->fact->kind != FACT_RESOURCES || scene->fact->resources->maps_nothing)
		return false;
	for_each(ring, &model->rings)
		if ((*ring)->mappings &&
		    (*ring)->mappers & BIT(model->task_set.process[scene->op->actor]))
			scene->fact->slack.above += ring_kilobytes(model, *ring);
	return true;
}

const struct known_bug second_mmap_leaks_mlock = {
	.name = "second-mmap-leaks-mlock",
	.symptom =
		"each further mmap of a ring takes its size from the user's perf_event_mlock_kb for good, so later rings count against RLIMIT_MEMLOCK",
	.cause =
		"perf_mmap_rb() charges the user again for a ring that exists, and perf_mmap_close() refunds once",
	.releases = { .has = "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 "
			     "7.3.8",
		      .lacks = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122" },
	.on = { [ON_FACT] = charge_process },
};
