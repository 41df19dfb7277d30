#include "model/hook.h"

static bool is_uprobe(struct scene *scene)
{
	return scene->event->source == SOURCE_UPROBE;
}

const struct known_bug uprobe_lost_in_swap = {
	.name = "uprobe-lost-in-swap",
	.symptom =
		"an inherited uprobe event misses hits after parent and child have swapped contexts",
	.cause =
		"__uprobe_perf_filter() goes by hw.target, which stays the task that the copy was made for",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix =
		"never swap contexts that have a uprobe event, which costs them the fast switch. Passes.",
	.on = { [ON_CLONE] = is_uprobe, [ON_QUESTION] = bug_may_miss_hits },
};
