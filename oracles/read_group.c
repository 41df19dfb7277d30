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

/* Each place in the list has the id, and the present count, of the member that belongs there. */
static void check_members(const struct fact *fact, struct checker *out)
{
	if (fact->kind == FACT_IDENTITY && fact->identity->channel == CHANNEL_GROUP_READ)
		claim_too(out, AS(read_identity));
	if (fact->kind == FACT_INTERVAL && fact->interval->last->channel == CHANNEL_GROUP_READ)
		claim_too(out, COUNTS | AS(count_monotonic));
}

const struct oracle read_group = {
	.about = { .name = "read.group",
		   .promise = "a group read lists every member once, in order, with fresh values",
		   .source = "perf_event_open(2), PERF_FORMAT_GROUP" },
	.on = { [FACT_READ] = check },
	.on_any = check_members,
};
