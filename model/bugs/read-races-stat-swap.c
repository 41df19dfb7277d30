#include "model/hook.h"

/* Only what was counted since the last reset can move. */
static int64_t most_moved(const struct model *model, const struct event *event, size_t op)
{
	struct range counted =
		model->program->items[op].race ? ANY_NUMBER : counted_since_reset(event);

	return MIN((int64_t)counted.most, most_count(model, event, op));
}

/* What moves may be missed, or met once in each child. */
static bool miss_or_double(struct scene *scene)
{
	struct observation *read = scene_observation(scene);
	const struct event *event = scene->event;

	if (!read || read->channel > CHANNEL_GROUP_READ || !event->attr.inherit_stat ||
	    !event->is_context_swapped || !event_rivals(scene->model, event, read->actor))
		return false;
	for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
		int64_t most =
			(quantity == COUNT ? most_moved : most_time)(scene->model, event, read->op);

		read->error[quantity].above += bounded_product(most, event->children_ever - 1);
		read->error[quantity].below += most;
	}
	read->skew += read->error[RUNNING].above;
	return true;
}

const struct known_bug read_races_stat_swap = {
	.name = "read-races-stat-swap",
	.symptom =
		"with inherit_stat, a read misses or doubles a count that a context switch moves between two copies",
	.cause =
		"__perf_event_sync_stat() swaps the values without child_mutex, under which a read adds them up",
	.is_erratic = true,
	.releases = { .has = "6.1.170 6.1.195 6.12.122 6.16.3 7.3.8" },
	.trial_fix =
		"never swap contexts that have `inherit_stat`, which costs them the fast switch. It showed in 147 of 300 runs without the fix, and in none with it.",
	.on = { [ON_FACT] = miss_or_double },
};
