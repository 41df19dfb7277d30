#include "model/hook.h"

static bool skip_member(struct scene *scene)
{
	return scene->event && scene->event->leader && bug_denies(scene, TICK_ADAPTS);
}

const struct known_bug tick_skips_members = {
	.name = "tick-skips-members",
	.symptom = "no tick adapts the period of a group's member to its frequency",
	.cause = "perf_adjust_freq_unthr_events() walks the active lists, which hold only leaders",
	.releases = { .has = "6.12.43 6.12.122 6.12.123 7.3.4 7.3.8 7.3.11", .lacks = "6.1.195" },
	.on = { [ON_QUESTION] = skip_member },
};
