#include "model/hook.h"

static uint64_t cpus_of(int cpu)
{
	return cpu >= 0 && cpu < GUEST_CPUS ? BIT(cpu) : UINT64_MAX;
}

/* The CPUs on which the PMU of that source's kind may stand. */
static uint64_t *may_stand(struct scene *scene, enum source source)
{
	uint64_t *pmus = bug_memo(scene, NULL, (SOURCE_HARDWARE + 1) * sizeof(*pmus));

	return &pmus[source_is_software(source) ? SOURCE_DUMMY : MIN(source, SOURCE_HARDWARE)];
}

/* In the middle of a cgroup switch, by spending its REFRESH or by failing to get a counter. */
static bool may_go_off(struct scene *scene)
{
	struct event *event = scene->event;
	bool by_switch = event->event_limit && follows_cgroup(event) &&
			 samples_cgroup_switches(&event->open);
	bool on_counter = event->cgroup != NONE && event->shares_pmu &&
			  (event->is_in_error != NO ||
			   (event->event_limit && event_may_be_enabled(leader_of(event))));

	*may_stand(scene, event->source) |= by_switch ? cpus_of(event->cpu) : 0;
	*may_stand(scene, SOURCE_HARDWARE) |= on_counter ? cpus_of(event->cpu) : 0;
	return by_switch || on_counter;
}

static bool may_miss_hits(struct scene *scene)
{
	if (scene->question == SEES_HIT &&
	    *may_stand(scene, scene->event->source) & cpus_of(scene->event->cpu) &
		    cpus_of(scene->actor == NONE ? NONE : scene->model->actors[scene->actor].cpu))
		scene->answer = both(scene->answer, MAYBE);
	return false;
}

const struct known_bug cgroup_switch_stops_pmu = {
	.name = "cgroup-switch-stops-pmu",
	.symptom =
		"when a PMU's last cgroup event goes off during a cgroup switch, that PMU counts nothing on that CPU until the next boot",
	.cause =
		"perf_cgroup_switch() disables the PMUs that have cgroup events, and afterwards enables only those that still have one",
	.other_witnesses = { "cgroup-switch-stops-pmu-software" },
	.is_harmful = true,
	.releases = { .has = "6.12.43 6.12.122 6.12.123 6.16.3 7.3.8",
		      .lacks = "5.10.223 6.1.195 7.3.11",
		      .fixed_in = "7.5" },
	.trial_fix = "keep the set of PMUs fixed during a switch. Passes.",
	.notes =
		"It may go off by failing to get a counter, or by spending its event limit. So a `context-switches` event can stop the CPU's software events, page faults included. Earlier report: an automated review on linux-perf-users (6 November 2026, `<sashiko-outbox-201217@kernel.org>`) describes the same imbalance, reached through a pending disable. It argues that on x86 an out-of-bounds write follows, which we have not seen: our x86 guests have no PMU.",
	.on = { [ON_SETTLE] = may_go_off, [ON_QUESTION] = may_miss_hits },
};
