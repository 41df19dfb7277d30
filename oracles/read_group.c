#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	struct premises has_values = { 1, { is_not_empty(fact->op) } };

	if (fact->read->layout.members != NONE && !fact->read->is_short)
		claim_that(out, fact->read->is_in_error == NO ? NULL : &has_values,
			   just(word_of(fact->op, 0, "nr")), IS_EQUAL,
			   constant(fact->read->members),
			   "the read lists the wrong number of members");
}

static bool is_group_read(const struct fact *fact)
{
	if (fact->kind == FACT_IDENTITY)
		return fact->identity->channel == CHANNEL_GROUP_READ;
	return fact->kind == FACT_INTERVAL && fact->interval->last->channel == CHANNEL_GROUP_READ;
}

const struct oracle read_group = {
	.about = { .name = "read.group",
		   .promise = "a group read lists every member once, in order, with fresh values",
		   .source = "perf_event_open(2), PERF_FORMAT_GROUP" },
	.on = { [FACT_READ] = check },
	.is_concerned = is_group_read,
	.restates = { &read_identity, &count_exact, &count_monotonic, &time_clock },
};
