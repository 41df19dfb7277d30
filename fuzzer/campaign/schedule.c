#include "fuzzer/campaign/schedule.h"

#include "base/clock.h"

/* Long, since a new guest starts with cold caches. */
#define ROUND (240 * SECOND)
/* A quarter of less is not worth a boot. */
#define LEAST_TIME (20 * SECOND)
#define LEAST_PROGRAMS 100

static bool is_in_last_quarter(uint64_t done, uint64_t whole)
{
	return done >= whole - whole / 4;
}

bool is_time_for_untuned(struct progress done, struct progress budget)
{
	if (is_in_last_quarter(done.time, ROUND))
		return is_in_last_quarter(done.time % ROUND, ROUND);
	return (budget.time >= LEAST_TIME && is_in_last_quarter(done.time, budget.time)) ||
	       (budget.programs >= LEAST_PROGRAMS &&
		is_in_last_quarter(done.programs, budget.programs));
}
