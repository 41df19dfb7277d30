#include "model/bug.h"

const struct known_bug cgroup_switch_revives_cgroup = {
	.name = "cgroup-switch-revives-cgroup",
	.symptom =
		"when a CPU's last cgroup event goes off during a cgroup switch, the kernel warns",
	.cause =
		"perf_cgroup_switch() sets cpuctx->cgrp after ctx_sched_out() has disabled that event and cleared it",
	.is_harmful = true,
	.releases = { .has = "6.1.170 6.12.43 6.12.111 6.12.113 6.16.3 6.17.13 6.18.15 6.19.6 "
			     "7.0.4 7.1.13 7.2.6 7.2.13",
		      .lacks = "6.1.195 6.12.122 7.3.8",
		      .fixed_in = "7.4" },
	.fix = { NULL, "perf/core: Do not resurrect cpuctx->cgrp after last cgroup event exit" },
	.crashes = { "WARNING in ctx_sched_in", "WARNING in perf_cgroup_switch" },
	.follows = &cgroup_switch_stops_pmu,
};
