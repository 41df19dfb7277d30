#include "model/hook.h"

static bool let_counts_survive(struct scene *scene)
{
	const struct event *event = scene->event;

	if (!event->attr.inherit_stat || !event->is_context_swapped ||
	    !event_rivals(scene->model, event, scene->op->actor))
		return false;

	struct range counted = counted_since_reset(event);
	scene->reset->error[COUNT].below =
		MIN((int64_t)counted.most, most_count(scene->model, event, scene->reset->op));
	return counted.most;
}

const struct known_bug reset_races_stat_swap = {
	.name = "reset-races-stat-swap",
	.symptom =
		"with inherit_stat, a count survives RESET if a context switch moves it between two copies",
	.cause =
		"perf_event_for_each_child() clears one copy after another, while __perf_event_sync_stat() may swap a count into one that is already clear",
	.is_erratic = true,
	.releases = { .has = "6.1.170 6.1.195 6.12.122 7.3.8" },
	.trial_fix =
		"the same as for `read-races-stat-swap`. It showed in 45 of 300 runs without the fix, and in none with it.",
	.on = { [ON_RESET] = let_counts_survive },
};
