#include "model/hook.h"

static bool keep_dead_count(struct scene *scene)
{
	struct range dead = scene->event->dead_count;
	struct racers racers = program_racers(scene->model->program, scene->op);

	/* perf_event_exit_task_context() takes one event after another, so RESET may reach the
	 * rest. */
	for_each(rival, &racers)
		dead.least = rival->kind == OP_EXIT || rival->kind == OP_EXEC ? 0 : dead.least;
	scene->reset->error[COUNT].above -= (int64_t)dead.least;
	scene->reset->error[COUNT].below +=
		MIN((int64_t)dead.most, most_count(scene->model, scene->event, scene->reset->op));
	return dead.most;
}

const struct known_bug reset_keeps_dead_children = {
	.name = "reset-keeps-dead-children",
	.symptom = "RESET leaves the counts of children that have exited",
	.cause = "_perf_event_reset() clears count and not child_count",
	.is_gap = true,
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.trial_fix = "clear `child_count` too. Passes.",
	.notes =
		"The manual says that the count becomes zero, and those of live children do. Earlier report: users have met it and reopen the event instead, as in [gotta-go-fast pull request 20](https://github.com/ziglang/gotta-go-fast/pull/20) (2021). No report to the kernel was found.",
	.on = { [ON_RESET] = keep_dead_count },
};
