#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct interval *span = fact->interval;

	if (span->has_floor && is_measured(span->first) && !is_on_one_channel(span))
		claim_at_least(
			out, span->growth, constant(0),
			span->quantity == COUNT
				? "the count is less than another channel gave earlier"
				: ABOUT_TIME(span, "is less than another channel gave earlier"));
}

const struct oracle read_agree = {
	.about = { .name = "read.agree",
		   .promise =
			   "an observation lies between those before and after it on any other channel",
		   .source = "perf_event.h, struct perf_event_mmap_page and PERF_SAMPLE_READ" },
	.on = { [FACT_INTERVAL] = check },
};
