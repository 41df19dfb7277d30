#include "model/hook.h"

static bool note_other_user(struct scene *scene)
{
	const struct ring *ring = scene->event ? scene->event->ring : NULL;

	MEMO(scene, NULL, bool) |= scene->op->kind == OP_MMAP_AUX && !scene->has_failed && ring &&
				   ring->aux.charge.is_nobodys != ring->charge.is_nobodys;
	return false;
}

static bool charge_process(struct scene *scene)
{
	return MEMO(scene, NULL, bool) && bug_charges_process(scene);
}

const struct known_bug aux_refunds_wrong_user = {
	.name = "aux-refunds-wrong-user",
	.symptom =
		"an AUX area that another user maps than the ring's puts both users' perf_event_mlock_kb out for good, so later rings count against RLIMIT_MEMLOCK",
	.cause =
		"perf_mmap() charges the current user for an AUX area, and perf_mmap_close() refunds the ring's mmap_user",
	.is_harmful = true,
	.releases = { .has = "6.12.122 7.3.8" },
	.notes = "It needs a PMU with AUX areas, so it was seen only in builds with the test PMU.",
	.on = { [AFTER_OP] = note_other_user, [ON_FACT] = charge_process },
};
