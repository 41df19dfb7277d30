#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const struct identity *identity = fact->identity;

	if (value_exists(fact->event->id))
		claim_that(out, NULL, just(identity->id), IS_EQUAL, just(fact->event->id),
			   "the event's id is not the one that it had before");
	else if (identity->other)
		claim_that(out, NULL, just(identity->id), IS_UNEQUAL, just(identity->other->id),
			   "two events have the same id");
}

const struct oracle read_identity = {
	.about = { .name = "read.identity",
		   .promise =
			   "ids are unique, and the same in reads, IOC_ID and samples, those of children included",
		   .source = "perf_event_open(2), PERF_FORMAT_ID and PERF_SAMPLE_ID" },
	.on = { [FACT_IDENTITY] = check },
};
