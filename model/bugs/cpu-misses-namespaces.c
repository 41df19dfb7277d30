#include "model/hook.h"

static bool tell_nothing(struct scene *scene)
{
	const struct event *event = scene->event;

	if (scene->question != IS_TOLD || event->task != NONE)
		return false;

	const struct perf_attr *attr = &event->attr;
	return !attr->mmap && !attr->mmap_data && !attr->mmap2 && !attr->comm && !attr->comm_exec &&
	       !attr->task && !attr->ksymbol && !attr->context_switch && !attr->text_poke &&
	       !attr->bpf_event && !attr->defer_output && bug_denies(scene, IS_TOLD);
}

const struct known_bug cpu_misses_namespaces = {
	.name = "cpu-misses-namespaces",
	.symptom =
		"an event on a CPU that asks for NAMESPACES or CGROUP records, and for no other side-band record, gets none",
	.cause = "is_sb_event() leaves out attr.namespaces and attr.cgroup",
	.releases = { .has = "6.1.195 6.12.122 6.16.3 7.3.8" },
	.on = { [ON_QUESTION] = tell_nothing },
};
