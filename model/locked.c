/* Locked memory. A ring is charged to its user as far as perf_event_mlock_kb goes, then to its
 * process. */
#include <errno.h>

#include "model/internal.h"

static bool is_nobody(const struct model *model, int actor)
{
	return model->task_set.unprivileged & BIT(actor);
}

struct charge charge_for(const struct model *model, int actor, uint64_t pages)
{
	uint64_t cpus = model->features->cpus - model->second_cpu_is_offline;
	uint64_t free = (model->sysctls[SYSCTL_MLOCK_KB] << 10) / model->features->page_size * cpus;

	for_each(ring, &model->rings)
		for_each_charge(charge, *ring)
			if (charge->is_nobodys == is_nobody(model, actor))
				free -= MIN(free, charge->pages - charge->pinned);
	return (struct charge){ pages, pages - MIN(pages, free), model->task_set.process[actor],
				is_nobody(model, actor) };
}

struct range pinned_kilobytes(const struct model *model, int process)
{
	struct range pinned = exactly(0);

	for_each(ring, &model->rings) {
		for_each_charge(charge, *ring) {
			uint64_t kilobytes = charge->pinned * model->features->page_size >> 10;

			/* Of two that map a ring, either may have been left with it. */
			if (count_bits((*ring)->mappers) > 1 && (*ring)->mappers & BIT(process))
				range_add(&pinned, (struct range){ 0, kilobytes });
			else if (charge->process == process)
				range_add(&pinned, exactly(kilobytes));
		}
	}
	/* There the user's other processes have rings too. */
	return is_host(model->features) ? ANY_NUMBER : pinned;
}

void expect_locked_memory(struct model *model, int actor, uint64_t pages,
			  struct expectation *expectation)
{
	int process = model->task_set.process[actor];
	struct range pinned = pinned_kilobytes(model, process);
	uint64_t limit = model->actors[process].memlock_kb;

	if (!is_nobody(model, actor) || (model->paranoid < 0 && !is_host(model->features)))
		return;
	range_add(
		&pinned,
		exactly(charge_for(model, actor, pages).pinned * model->features->page_size >> 10));
	if (pinned.least > limit && !is_host(model->features))
		must_fail(expectation, EPERM, "the ring passes both limits on locked memory");
	if (pinned.most > limit)
		may_fail(expectation, EPERM);
}

/* What perf_event_mlock_kb allows is a gift, and leaves the user's limit to others. */
void expect_pin(const struct model *model, int actor, struct expectation *expectation)
{
	const uint64_t ample_kb = 32; /* for io_uring's own ring, and those of earlier calls */

	may_fail(expectation, ENOSYS);
	may_fail(expectation, EPERM); /* kernel.io_uring_disabled */
	if (is_nobody(model, actor) &&
	    model->actors[model->task_set.process[actor]].memlock_kb < ample_kb)
		may_fail(expectation, ENOMEM);
}
