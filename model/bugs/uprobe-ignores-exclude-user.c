#include "model/hook.h"

static bool forget_exclude_user(struct scene *scene)
{
	struct event *event = scene->event;

	if (!event || event->source != SOURCE_UPROBE || !event->attr.exclude_user)
		return false;
	event->attr.exclude_user = false;
	return true;
}

const struct known_bug uprobe_ignores_exclude_user = {
	.name = "uprobe-ignores-exclude-user",
	.symptom =
		"a uprobe event counts its hits, which are all in user space, in spite of exclude_user",
	.cause = "perf_tp_event_match() looks at exclude_kernel alone",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "heed `exclude_user` there. Passes.",
	.on = { [AFTER_OP] = forget_exclude_user },
};
