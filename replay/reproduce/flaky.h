/* How many runs would show a flaky failure, or make its absence believable. */
#pragma once

#include "base/util.h"

struct rate {
	unsigned shown, runs;
};

static inline bool rate_is_steady(struct rate rate)
{
	return rate.shown >= rate.runs;
}

/* Never 0, and 1 before any run. */
double rate_share(struct rate rate);

/* On average, for so many showings. */
double runs_to_expect(struct rate rate, unsigned showings);
/* So many, up to 20,000, all miss it with no more than that chance. */
unsigned runs_to_see(struct rate rate, double risk);

/* Two ways to miss it only once in a thousand times, though its rate is not known well. */
unsigned runs_to_be_sure(struct rate rate);  /* had two more runs missed it */
unsigned runs_to_rule_out(struct rate rate); /* were it half as frequent */

#define RISK_OF_MISSING 0.001

enum {
	RUNS_FOR_UNKNOWN_RATE = 300
};
