#include "replay/reproduce/flaky.h"

#include <math.h>

enum {
	MOST_RUNS = 20000
};

double rate_share(struct rate rate)
{
	return rate_is_steady(rate) ? 1 : MAX(rate.shown, 0.5) / rate.runs;
}

double runs_to_expect(struct rate rate, unsigned showings)
{
	return rate_is_steady(rate) ? showings
				    : (double)showings * rate.runs / MAX(rate.shown, 0.5);
}

static unsigned runs_for(double share, double risk)
{
	return share >= 1 ? 1 : (unsigned)MIN(ceil(log(risk) / log1p(-share)), MOST_RUNS);
}

unsigned runs_to_see(struct rate rate, double risk)
{
	return runs_for(rate_share(rate), risk);
}

/* A few runs that all showed it do not prove that it always does. */
unsigned runs_to_be_sure(struct rate rate)
{
	rate.runs = MAX(rate.runs, rate.shown) + 2;
	return runs_to_see(rate, RISK_OF_MISSING);
}

unsigned runs_to_rule_out(struct rate rate)
{
	return rate.runs ? runs_for(rate_share(rate) / 2, RISK_OF_MISSING) : RUNS_FOR_UNKNOWN_RATE;
}
