#include "model/hook.h"

/* The copies of a tracefs event share one consumer. */
static bool has_own_consumer(struct scene *scene)
{
	return scene->event->source == SOURCE_UPROBE && !is_appended(&scene->event->open);
}

static bool meet_other_copies(struct scene *scene)
{
	if (scene->question == RECOUNTS_HIT && scene->has_met)
		scene->answer = MAYBE;
	return false;
}

const struct known_bug uprobe_recounts_in_swap = {
	.name = "uprobe-recounts-in-swap",
	.symptom = "an inherited uprobe event counts a hit twice if the task is preempted in it",
	.cause =
		"each copy has a consumer of its own, and a task that sleeps in handler_chain() may come back with a sibling's context",
	.is_erratic = true,
	.releases = { .has = "5.10.218 5.10.262 6.1.170 6.1.197 6.12.43 6.12.122 6.12.124 7.3.11" },
	.notes =
		"It takes a kernel that can be preempted there. The opposite swap loses a hit, which passes for uprobe-lost-in-swap.",
	.on = { [ON_CLONE] = has_own_consumer, [ON_QUESTION] = meet_other_copies },
};
