#include "replay/reproduce/attempt.h"

#include "base/parallel.h"

static void measure(void *context, unsigned job)
{
	struct measuring *how = context;

	pthread_mutex_lock(&how->lock);
	while (!how->gave_up && !how->is_enough(how->context, how->rate)) {
		pthread_mutex_unlock(&how->lock);

		enum showing showing = how->run(how->context, job);
		pthread_mutex_lock(&how->lock);
		how->gave_up |= showing == SHOWING_GIVE_UP;
		how->rate.runs += showing != SHOWING_GIVE_UP;
		how->rate.shown += showing == SHOWING_YES;
	}
	pthread_mutex_unlock(&how->lock);
}

struct rate rate_measure(struct measuring *how)
{
	run_in_parallel(how->jobs, measure, how);
	return how->rate;
}
