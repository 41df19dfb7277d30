#include "model/hook.h"

static bool execs_with_sigtrap(struct scene *scene)
{
	if (scene->op->kind != OP_EXEC || !scene->op->arg[0])
		return false;
	for_each_event(event, scene->model)
		if (event->attr.sigtrap && event_follows(scene->model, event, scene->actor) != NO)
			return true;
	return false;
}

const struct known_bug setuid_exec_sigtrap_warns = {
	.name = "setuid-exec-sigtrap-warns",
	.symptom =
		"a sigtrap event that overflows during the exec of a set-user-ID program makes the kernel warn",
	.cause =
		"begin_new_exec() calls perf_event_exit_task(), and perf_sigtrap() expects a context without a task only under PF_EXITING",
	.is_harmful = true,
	.releases = { .has = "6.12.43 6.12.111 6.16.3 6.18.15 7.2.9",
		      .lacks = "6.1.195 6.12.113 6.12.122 6.12.123 7.2.13 7.3.4 7.3.8",
		      .fixed_in = "7.3" },
	.fix = { NULL, "perf: Fix race between perf_event_exit_task() and perf_pending_task()" },
	.crashes = { "WARNING in perf_pending_task", "WARNING in perf_sigtrap" },
	.on = { [BEFORE_OP] = execs_with_sigtrap },
};
