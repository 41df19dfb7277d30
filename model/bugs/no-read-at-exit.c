#include "model/hook.h"

static bool write_nothing(struct scene *scene)
{
	return bug_denies(scene, REPORTS_SHARE);
}

const struct known_bug no_read_at_exit = {
	.name = "no-read-at-exit",
	.symptom = "with inherit_stat, an exiting child writes no PERF_RECORD_READ",
	.cause =
		"perf_event_exit_task_context() sets ctx->task to TASK_TOMBSTONE before sync_child_event() looks at it",
	.releases = { .has = "6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 "
			     "6.16.3",
		      .lacks = "5.10.223 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8",
		      .fixed_in = "6.19" },
	.fix = { "c418d8b4d7a4", "perf/core: Fix missing read event generation on task exit" },
	.trial_fix =
		"write the record for the exiting task. Passes, but is not fit to merge: like upstream's, it may write to another CPU's ring.",
	.notes =
		"Earlier report: fixed upstream by Thaumy Cheng: c418d8b4d7a4, [\"perf/core: Fix missing read event generation on task exit\"](https://patch.msgid.link/20251209041600.963586-1-thaumy.love@gmail.com). In February 2026 James Clark replied that the write from another CPU can leave a ring stuck.",
	.on = { [ON_QUESTION] = write_nothing },
};
