#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	struct sum pinned = just(word_of(fact->op, 1, "pinned_kb"));

	if (value_exists(fact->resources->free_slots_before))
		claim_equal(out, just(word_of(fact->op, 0, "free_slots")),
			    just(fact->resources->free_slots_before),
			    "breakpoint slots were not given back");
	if (fact->resources->maps_nothing)
		claim_equal(out, pinned, constant(0),
			    "VmPin is not zero, though no ring is mapped");
	else
		claim_within(
			out, NULL, pinned, fact->resources->pinned_kb,
			fact->resources->pinned_kb.most
				? "VmPin is not what the rings have beyond perf_event_mlock_kb"
				: "VmPin is not zero, though the rings fit in perf_event_mlock_kb");
}

const struct oracle call_release = {
	.about = { .name = "call.release",
		   .promise =
			   "a ring is charged to its user and then to its process; closing and unmapping everything gives that back, and the breakpoint slots",
		   .source =
			   "release_bp_slot(); perf_mmap_close(); perf_event_open(2), perf_event_mlock_kb" },
	.on = { [FACT_RESOURCES] = check },
};
