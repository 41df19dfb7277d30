#include "model/hook.h"

static bool has_stranger(struct scene *scene)
{
	bool has_stats = false;
	int events = 0;

	for_each_event(event, scene->model) {
		if (!is_in_task(event, scene->actor))
			continue;
		events++;
		has_stats |= event->attr.inherit_stat;
	}
	return has_stats && events > 1;
}

/* Values only change places, so none is out by more than those events have between them. */
static bool take_strangers_value(struct scene *scene)
{
	const struct interval *span = scene_interval(scene);
	struct fact *fact = scene->fact;
	__auto_type most_of = span && span->quantity == COUNT ? most_count : most_time;
	int64_t most = 0;

	if (!(span && scene->has_met) &&
	    !(fact->kind == FACT_NEIGHBOURS &&
	      (scene->has_met || fact->neighbours->other->met.has[scene->bug])))
		return false;
	for_each(event, &scene->model->ever_opened)
		if ((*event)->met.has[scene->bug])
			most = bounded_product(most + most_of(scene->model, *event, fact->op), 1);
	fact->slack.above += most;
	fact->slack.below += most;
	return false;
}

const struct known_bug stat_swaps_strangers = {
	.name = "stat-swaps-strangers",
	.symptom =
		"with inherit_stat, a switch between parent and child swaps counts and times between different events",
	.cause =
		"perf_event_sync_stat() pairs the two contexts' events by their places in event_list, and a child's list is in another order",
	.other_witnesses = { "stat-swaps-strangers-after-exec" },
	.releases = { .has = "5.10.223 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 "
			     "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 "
			     "7.3.11" },
	.trial_fix = "pair the copies by id. Passes.",
	.notes = "On 6.1 it takes `cpu=0` on `e0`.",
	.on = { [ON_CLONE] = has_stranger, [ON_FACT] = take_strangers_value },
};
