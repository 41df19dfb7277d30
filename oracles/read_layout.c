#include <errno.h>

#include "oracles/oracle.h"

static void check(const struct fact *fact, struct checker *out)
{
	const int64_t untouched = INT64_C(0x0101010101010101) * READ_FILLER;
	int words = fact->read->is_short ? 0 : fact->read->layout.words;
	struct value result = value_of(VALUE_RESULT, fact->op);
	int64_t due = fact->read->is_short ? -ENOSPC : INT64_C(8) * words;
	struct premises is_as_due = given(result, IS_EQUAL, due);
	struct premises has_values = { 1, { is_not_empty(fact->op) } };

	if (fact->read->is_in_error == YES)
		return;
	claim_that(out, fact->read->is_in_error == MAYBE ? &has_values : NULL, just(result),
		   IS_EQUAL, constant(due), "the size of the read does not follow read_format");
	claim_that(out, &is_as_due, just(word_of(fact->op, (size_t)words, "beyond")), IS_EQUAL,
		   constant(untouched), "the read wrote beyond its result");
}

const struct oracle read_layout_kept = {
	.about = { .name = "read.layout",
		   .promise =
			   "a read's size follows read_format, a short buffer gives ENOSPC, and no further byte is touched",
		   .source = "perf_event_open(2), Reading results" },
	.on = { [FACT_READ] = check },
};
