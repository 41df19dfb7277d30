#include "replay/reproduce/attempt.h"

#include <pthread.h>

#include "base/parallel.h"

struct count {
	struct measuring *how;
	pthread_mutex_t lock;
	struct rate rate;
};

static void measure(void *context, unsigned job)
{
	struct count *count = context;
	struct measuring *how = count->how;

	pthread_mutex_lock(&count->lock);
	while (!how->gave_up && !how->is_enough(how->context, count->rate)) {
		pthread_mutex_unlock(&count->lock);

		enum showing showing = how->run(how->context, job);
		pthread_mutex_lock(&count->lock);
		how->gave_up |= showing == SHOWING_GIVE_UP;
		count->rate.runs += showing != SHOWING_GIVE_UP;
		count->rate.shown += showing == SHOWING_YES;
	}
	pthread_mutex_unlock(&count->lock);
}

struct rate rate_measure(struct measuring *how)
{
	struct count count = { .how = how, .lock = PTHREAD_MUTEX_INITIALIZER };

	run_in_parallel(how->jobs, measure, &count);
	return count.rate;
}
