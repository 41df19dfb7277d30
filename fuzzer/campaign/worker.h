/* A job's thread, from the boot of its guest to the end of the campaign. */
#pragma once

#include "fuzzer/campaign/campaign.h"

struct crew {
	const struct campaign *campaign;
	atomic_uint numbered, running;
	atomic_bool awaits_baseline; /* while the first job asks it, the clock has not started */
};

void *worker_run(void *context); /* a struct crew */
