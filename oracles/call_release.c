#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	if (value_exists(fact->resources->free_slots_before))
		claim_equal(out, just(word_of(fact->op, 0, "free_slots")),
			    just(fact->resources->free_slots_before),
			    "breakpoint slots were not given back");
	if (fact->resources->maps_nothing || fact->resources->fits_mlock_limit)
		claim_equal(
			out, just(word_of(fact->op, 1, "pinned_kb")), constant(0),
			fact->resources->maps_nothing
				? "VmPin is not zero, though no ring is mapped"
				: "VmPin is not zero, though the rings fit in perf_event_mlock_kb");
}

const struct oracle call_release = {
	.about = { .name = "call.release",
		   .promise =
			   "closing and unmapping everything gives back the breakpoint slots and the locked memory",
		   .source =
			   "release_bp_slot(); perf_mmap_close(); perf_event_open(2), perf_event_mlock_kb" },
	.on = { [FACT_RESOURCES] = check },
};
