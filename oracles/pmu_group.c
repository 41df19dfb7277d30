#include "oracles/oracle.h"

static struct sum time_waited(const struct observation *read)
{
	return difference(read->value[ENABLED], read->value[RUNNING]);
}

static void check_pulses(const struct fact *fact, struct checker *out)
{
	const struct event *leader = fact->event, *member = fact->neighbours->other;

	if (counts_pulses(&member->open) && !leader->is_out_of_step && !member->is_out_of_step &&
	    member->increments.count &&
	    member->increments.items[member->increments.count - 1].step <
		    fact->neighbours->others->start.step)
		claim_equal(out, just(fact->neighbours->others->value[COUNT]),
			    just(fact->neighbours->own->value[COUNT]),
			    "a member did not count what its leader did");
}

/* A member may be off, or younger; and it was read first. So its leader's times are the larger. */
static void check(const struct fact *fact, struct checker *out)
{
	const struct observation *leader = fact->neighbours->own,
				 *member = fact->neighbours->others;

	if (fact->neighbours->other->leader != fact->event)
		return;
	claim_at_most(out, just(member->value[RUNNING]), just(leader->value[RUNNING]),
		      "a member ran without its leader");

	check_pulses(fact, out);

	/* A group that moves to the PMU is put back members first. */
	if (!fact->neighbours->other->has_moved && !fact->neighbours->other->may_lag &&
	    value_exists(member->value[ENABLED]) && value_exists(leader->value[ENABLED]))
		claim_at_most(out, time_waited(member), time_waited(leader),
			      "a member waited while its leader ran");
}

/* A hardware event may join a group if, and only if, the group then fits on the PMU. */
static void check_fit(const struct fact *fact, struct checker *out)
{
	const struct op *op = op_of(fact);

	if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] == SOURCE_HARDWARE &&
	    op->arg[OPEN_GROUP] != NONE)
		claim_too(out, AS(call_result));
}

const struct oracle pmu_group = {
	.about = { .name = "pmu.group",
		   .promise =
			   "members run together or not at all; a group that can never fit is refused",
		   .source = "perf_event_open(2), group_fd; validate_group()",
		   .needs = BIT(FEATURE_COUNTERS) },
	.on = { [FACT_NEIGHBOURS] = check },
	.on_any = check_fit,
};
