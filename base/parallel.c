#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/util.h"

struct worker {
	pthread_t thread;
	void (*work)(void *context, unsigned job);
	void *context;
	unsigned job;
};

static void *start(void *argument)
{
	const struct worker *worker = argument;

	worker->work(worker->context, worker->job);
	return NULL;
}

void run_in_parallel(unsigned jobs, void (*work)(void *context, unsigned job), void *context)
{
	AUTO_FREE struct worker *workers = allocate((jobs + 1) * sizeof(*workers));
	unsigned started = 1;

	for (; started < jobs; started++) {
		struct worker *worker = &workers[started];

		*worker = (struct worker){ .work = work, .context = context, .job = started };
		if (pthread_create(&worker->thread, NULL, start, worker) != 0)
			break;
	}
	work(context, 0);
	while (--started)
		pthread_join(workers[started].thread, NULL);
}

unsigned core_count(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
