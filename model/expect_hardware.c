/* How the open of a hardware event may end. */
#include <errno.h>

#include "model/internal.h"

/* Whether the kernel must count the member when it checks that a group fits. */
static bool is_validated(const struct model *model, const struct event *member)
{
	const struct child_event *child = &member->children[MAX(member->task, 0)];

	/* x86's validate_group() does not look at enable_on_exec. */
	return !member->is_context_swapped && !member->racers && member->is_in_error == NO &&
	       (child->is_on == YES ||
		(child->enables_on_exec == YES && is_arm64(model->features)));
}

static bool counts_the_same(const struct event *a, const struct event *b)
{
	return a->attr.type == b->attr.type && a->attr.config == b->attr.config;
}

static void expect_to_fit(const struct model *model, const struct event *event,
			  const struct event *leader, struct expectation *expectation)
{
	unsigned members = 1, alike = 1, room = event->encoding->fits;

	for_each_event(member, model) {
		if (leader_of(member) != leader || !counters_for(member))
			continue;
		members++;
		alike += counts_the_same(member, event) && is_validated(model, member);
		room = MIN(room, member->encoding->fits);

		/* A group cannot span two hardware PMUs. */
		if (member->attr.type != event->attr.type &&
		    MAX(member->attr.type, event->attr.type) >= PERF_TYPE_MAX)
			may_fail(expectation, EINVAL);
	}
	if (alike > event->encoding->limit && (!event->attr.disabled || event->attr.enable_on_exec))
		must_fail(expectation, EINVAL, "the group could never fit on the PMU");
	if (members > room)
		may_fail(expectation, EINVAL);
}

void expect_hardware(struct model *model, const struct event *event, const struct event *leader,
		     struct expectation *expectation)
{
	const struct perf_attr *attr = &event->attr, *asked = &event->open.attr.is;
	/* Of x86's own events, top-down ones refuse the bit; others load it into a shared MSR. */
	uint64_t harmless =
		is_arm64(model->features) || attr->type == PERF_TYPE_HARDWARE ? USER_ACCESS_BIT : 0;

	/* What these mean, and how many counters they take, is up to the PMU. */
	expectation->is_unknown |= !counters_for(event) || asked->config1 & ~harmless ||
				   asked->config2 || asked->config3 || asked->config4 ||
				   attr->precise_ip || attr->aux_output || attr->aux_sample_size ||
				   attr->sample_type & PERF_SAMPLE_BRANCH_STACK;
	if (expectation->is_unknown)
		return;

	/* Not every PMU can interrupt, tell when the CPU is idle, or take a very short period. */
	if (is_sampling(event) || attr->exclude_idle)
		may_fail(expectation, EOPNOTSUPP);
	if ((is_sampling(event) && !attr->freq && attr->sample_period < SHORTEST_HARDWARE_PERIOD) ||
	    (asked->config1 && event->task == NONE))
		may_fail(expectation, EINVAL);
	if (leader)
		expect_to_fit(model, event, leader, expectation);
}
