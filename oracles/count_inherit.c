#include "oracles/oracle.h"

/* The parent's values take in those of every child, and do not fall when one exits. */
static void check_sum(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_ITS_HEIR))
		claim_too(out,
			  COUNTS | TIMES | OVERFLOWS | AS(count_monotonic) | AS(time_monotonic));
}

static void check_reports(const struct fact *fact, struct checker *out)
{
	if (history(fact, ON_ITS_HEIR))
		claim_within(out, &fact->batch->is_roomy,
			     just(records_of(fact->op, PERF_RECORD_READ)),
			     fact->batch->ring->due[PERF_RECORD_READ],
			     "the number of PERF_RECORD_READ records is wrong");
}

static void check_share(const struct fact *fact, struct checker *out)
{
	if (fact->record->type == PERF_RECORD_READ &&
	    !(fact->event->attr.read_format & PERF_FORMAT_GROUP))
		claim_within(out, NULL, just(word_after(field_named(fact, "values"), 0, "count")),
			     fact->record->burst->share,
			     "PERF_RECORD_READ has not the child's share");
}

const struct oracle count_inherit = {
	.about = { .name = "count.inherit",
		   .promise =
			   "children are counted once each, alive or dead, from their parent's present state; inherit_stat reports each one's share",
		   .source = "perf_event_open(2), inherit, inherit_thread and inherit_stat" },
	.on = { [FACT_BATCH] = check_reports, [FACT_RECORD] = check_share },
	.on_any = check_sum,
};
