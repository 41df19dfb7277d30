#include "model/hook.h"

/* The rings of earlier programs may still be charged. */
static bool refuse_pin(struct scene *scene)
{
	if (scene->fact->kind != FACT_CALL || scene->op->kind != OP_PIN ||
	    !(scene->model->task_set.unprivileged & BIT(scene->op->actor)))
		return false;
	may_fail(scene->fact->call, ENOMEM);
	return true;
}

const struct known_bug rings_use_up_memlock = {
	.name = "rings-use-up-memlock",
	.symptom =
		"rings within perf_event_mlock_kb leave their user no locked memory for io_uring",
	.cause =
		"perf_mmap() adds them to user->locked_vm, which others hold against RLIMIT_MEMLOCK",
	.releases = { .has = "6.1.170 6.12.43 6.12.113 6.16.3 7.2.12",
		      .lacks = "6.1.192 6.12.115 7.2.13 7.3.4",
		      .fixed_in = "7.4" },
	.fix = { "78436f3882fb", "perf: Track the perf mlock gift separately" },
	.on = { [ON_FACT] = refuse_pin },
};
