#include "model/hook.h"

static bool miss_hits(struct scene *scene)
{
	return scene->question == SEES_HIT && is_appended(&scene->event->open) &&
	       bug_denies(scene, SEES_HIT);
}

static bool opens_one(struct scene *scene)
{
	return is_appended(scene->op) && !scene->has_failed;
}

const struct known_bug appended_probe_is_idle = {
	.name = "appended-probe-is-idle",
	.symptom = "a uprobe that tracefs appends to an open probe event is never counted",
	.cause = "append_trace_uprobe() links it to the event, and does not enable it",
	.releases = { .has = "5.10.262 6.1.170 6.1.192 6.12.43 6.12.118 6.16.3 7.2.13 7.3.4",
		      .lacks = "6.1.194 6.12.121 7.3.8",
		      .fixed_in = "7.4" },
	.fix = { NULL, "tracing/probes: Enable newly appended probe when target event is enabled" },
	.crashes = { NULL, "NULL pointer dereference in uprobe_apply" },
	.on = { [AFTER_OP] = opens_one, [ON_QUESTION] = miss_hits },
};
