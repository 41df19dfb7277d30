#include "model/hook.h"

struct loss {
	bool of_share, of_waiting;
};

/*
 * An exit first schedules the running events out, which brings those up to date. An exec that
 * removes one does not.
 */
static bool forget_last_stretch(struct scene *scene)
{
	struct event *event = scene->event;
	bool is_removal = scene->op->kind == OP_EXEC && event->attr.remove_on_exec;
	size_t count = event->proofs.count, kept = 0;

	if (scene->actor == NONE || (scene->actor == event->task && !event->is_context_swapped))
		return false;
	for_each(proof, &event->proofs)
		if (proof->was_running ||
		    scene->model->program->items[proof->at.op].actor != scene->actor)
			event->proofs.items[kept++] = *proof;
	event->proofs.count = kept;

	struct loss *loss = &MEMO(scene, event, struct loss);
	loss->of_share |= is_removal;
	loss->of_waiting |= event->shares_pmu && event->spans[MAY_BE_WAITING].count;
	return loss->of_share || loss->of_waiting || kept < count;
}

/* What a removed child had yet to add up is at most all that it had. */
static bool lose_removed_share(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);
	struct event *event = scene->event;

	if (!scene->has_met)
		return false;

	/* A member that a call has brought up to date then seems to have waited for longer. */
	const struct loss *loss = &MEMO(scene, event, struct loss);
	if (scene->fact->kind == FACT_NEIGHBOURS && (loss->of_share || loss->of_waiting))
		scene->fact->slack.above += most_time(scene->model, event, scene->fact->op);
	if (!span || !loss->of_share)
		return false;
	if (span->quantity != COUNT)
		scene->fact->slack.below += most_time(scene->model, event, scene->fact->op);
	else if (source_is_clock(event->source) || event->encoding)
		scene->fact->slack.below += most_count(scene->model, event, scene->fact->op);
	return false;
}

const struct known_bug exit_loses_child_time = {
	.name = "exit-loses-child-time",
	.symptom =
		"a child that exits while its event waits takes its last stretch of enabled time along",
	.cause =
		"perf_event_exit_event() calls sync_child_event() before perf_remove_from_context() brings the child's times up to date",
	.releases = { .has = "6.1.170 6.17.13 6.18.5 6.18.15 7.3.8 7.3.11",
		      .lacks = "6.1.195 6.12.43 6.12.122" },
	.notes =
		"\"perf/core: Fix child_total_time_enabled accounting bug at task exit\" mended it once. It came back in the releases that have the fix of `no-read-at-exit`.",
	.on = { [ON_CHILD_END] = forget_last_stretch, [ON_FACT] = lose_removed_share },
};
