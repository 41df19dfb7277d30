#include "oracles/oracle.h"

static bool was_redirected(const struct fact *fact)
{
	return causes_of(fact) & CAUSE_REDIRECT;
}

const struct oracle ring_redirect = {
	.about = { .name = "ring.redirect",
		   .promise = "after SET_OUTPUT records go to the other ring, and only there",
		   .source = "perf_event_open(2), PERF_EVENT_IOC_SET_OUTPUT" },
	.is_concerned = was_redirected,
	.restates = { &period_spacing, &ring_conservation, &ring_sideband, &ring_poll },
};
