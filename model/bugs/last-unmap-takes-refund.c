#include "model/hook.h"

static bool misplace_charge(struct scene *scene)
{
	const struct model *model = scene->model;
	bool is_mmap = is_limited_mmap(scene);
	int64_t kilobytes = 0;

	if (!is_mmap && scene->fact->kind != FACT_RESOURCES)
		return false;
	for_each(ring, &model->ever_mapped)
		if (count_bits((*ring)->mappers) > 1 &&
		    (*ring)->mappers & BIT(model->task_set.process[scene->op->actor]))
			kilobytes += ring_kilobytes(model, *ring);
	/* Then the limit on what is pinned may be met too soon, or too late. */
	if (is_mmap && kilobytes) {
		struct expectation *call = scene->fact->call;

		call->must_fail &= call->faults > 1 || call->errors[0] != EPERM;
		may_fail(call, EPERM);
	} else {
		scene->fact->slack.above += kilobytes;
		scene->fact->slack.below += kilobytes;
	}
	return kilobytes;
}

const struct known_bug last_unmap_takes_refund = {
	.name = "last-unmap-takes-refund",
	.symptom =
		"when two processes map one ring and the second unmaps it last, the first stays charged for it, and the second's VmPin goes below zero",
	.cause =
		"perf_mmap_close() takes mmap_locked from the mm that unmaps last, and not from the one that perf_mmap() charged",
	.releases = { .has = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122 "
			     "6.12.123 6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13"
			     " 7.3.8 7.3.11" },
	.notes =
		"Only what passes the user's `perf_event_mlock_kb` is charged to a process. `/proc/PID/status` prints the negative number as one near 2^64.",
	.on = { [ON_FACT] = misplace_charge },
};
