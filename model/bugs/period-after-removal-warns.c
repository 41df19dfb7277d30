#include "model/hook.h"

static bool sets_period_of_removed(struct scene *scene)
{
	const struct event *event = scene->event;

	return scene->op->kind == OP_PERIOD && !scene->has_failed && event &&
	       event->attr.remove_on_exec && event->original_is_gone != NO;
}

const struct known_bug period_after_removal_warns = {
	.name = "period-after-removal-warns",
	.symptom =
		"IOC_PERIOD on an event that remove_on_exec has taken from its task makes the kernel warn, if the task has no other event",
	.cause =
		"_perf_event_period() does not check for PERF_EVENT_STATE_EXIT, and event_function() finds the context inactive",
	.is_harmful = true,
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.16.3 "
			     "6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8",
		      .lacks = "6.12.123 7.3.11",
		      .fixed_in = "7.5" },
	.fix = { NULL, "perf: Fix use-after-free read of ctx->task in event_function_call()" },
	.notes =
		"That fix is for another bug, and makes no cross call for an inactive context. The program needs no privilege, and `panic_on_warn` would make this a panic. Earlier report: perhaps \"[Bug] WARNING in event_function in Linux kernel v6.12\" (linux-perf-users, 4 June 2025), which has the same title and gives no reproducer or cause.",
	.crashes = { "WARNING in event_function" },
	.on = { [AFTER_OP] = sets_period_of_removed },
};
