#include "oracles/calls.h"

static void check(const struct fact *fact, struct checker *out)
{
	if (!fact->call->is_about_privilege)
		claim_call_ends_as_expected(fact, out);
}

/* perf_mmap_may_split(): the pieces would throw the ring's accounts out. */
static void check_split(const struct fact *fact, struct checker *out)
{
	claim_that(out, NULL, just(word_of(fact->op, 0, "split")), IS_EQUAL, constant(0),
		   "a ring's mapping was split");
}

const struct oracle call_result = {
	.about = { .name = "call.result",
		   .promise =
			   "a call that the manual allows succeeds; one that it forbids fails with a documented errno",
		   .source = "perf_event_open(2), ERRORS; perf_mmap_may_split()" },
	.on = { [FACT_CALL] = check, [FACT_REMAP] = check_split },
};
