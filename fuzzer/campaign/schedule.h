/* When a campaign's guests have the kernel's own settings. */
#pragma once

#include "base/util.h"

struct progress {
	uint64_t time, programs; /* in a budget, 0 for no limit */
};

/* In the last quarter of each round, or of a budget that ends within the first. */
bool is_time_for_untuned(struct progress done, struct progress budget);
