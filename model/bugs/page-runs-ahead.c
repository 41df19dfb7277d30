#include "model/hook.h"

/* Whether the event may have left its counter since the page was last known to be written. */
static bool may_have_left_counter(const struct model *model, struct event *event)
{
	return event->task == NONE || event_follows(model, event, event->task) != YES ||
	       event->was_multiplexed || was_switched_since_page(event);
}

/* The lead is the length of one switch, which is part of the event's life. */
static bool lead_the_read(struct scene *scene)
{
	struct observation *page = scene_observation(scene);
	struct event *event = scene->event;

	if (!is_from_page(page) || !(event->shares_pmu || event_is_foreign(event)) ||
	    !may_have_left_counter(scene->model, event))
		return false;
	page->error[ENABLED].above += most_time(scene->model, event, page->op);
	page->error[RUNNING].above += most_time(scene->model, event, page->op);
	return true;
}

const struct known_bug page_runs_ahead = {
	.name = "page-runs-ahead",
	.symptom =
		"once a hardware event has left its counter, its user page shows more time than read does",
	.cause =
		"armpmu_del() updates the page by the clock, and event_sched_out() then stops the event at the context's time, which was taken earlier",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.122 6.16.3 7.3.8 7.3.11" },
	.trial_fix = "write the page again after the change of state. Passes.",
	.on = { [ON_FACT] = lead_the_read },
};
