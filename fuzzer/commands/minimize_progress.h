/* Says on standard error how the work in a reproduction is going. */
#pragma once

#include "replay/reproduce/reproduction.h"

/* All zeroes but for the first two. */
struct progress {
	const struct reproduction *repro;
	uint64_t started; /* on clock_now() */
	pthread_t thread;
	atomic_bool is_over;
};

void progress_start(struct progress *progress);
void progress_stop(struct progress *progress);
