#include "model/bug.h"

const struct known_bug sleeping_context_warns = {
	.name = "sleeping-context-warns",
	.symptom =
		"after cpu-context-asleep, the next switch to a task that has events of its own makes the kernel warn",
	.cause =
		"perf_event_context_sched_in() disables only the task's PMUs, and perf_event_sched_in() then schedules the CPU's inactive context too",
	.is_harmful = true,
	.releases = { .has = "6.12.43 6.12.111 6.12.113 6.12.122 6.12.123 6.16.3 6.17.13 "
			     "6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 7.3.11",
		      .lacks = "5.10.223 6.1.170 6.1.195" },
	.trial_fix = "disable the CPU context's PMUs too. Passes.",
	.notes = "6.1 lacks the assertion, `perf_assert_pmu_disabled()`.",
	.crashes = { "WARNING in visit_groups_merge" },
	.follows = &cpu_context_asleep,
};
