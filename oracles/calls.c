#include "oracles/calls.h"

#include "base/intern.h"

static void allow(struct claim *claim, struct sum result, enum relation relation, int64_t bound)
{
	claim->alternatives[claim->count++] = (struct comparison){ .seen = result,
								   .relation = relation,
								   .bound = constant(bound) };
}

void claim_call_ends_as_expected(const struct fact *fact, struct checker *out)
{
	const struct expectation *expected = fact->call;
	const char *call = op_spec(&fact->model->program->items[fact->op])->name;
	struct sum result = just(value_of(VALUE_RESULT, fact->op));
	struct claim claim = { 0 };

	if (expected->is_unknown)
		return;
	if (expected->must_fail) {
		claim_that(out, NULL, result, IS_AT_MOST, constant(-1),
			   intern("%s succeeded, but %s", call, expected->reason));
		claim.complaint =
			intern("%s gave the wrong errno, where %s", call, expected->reason);
	} else {
		allow(&claim, result, IS_AT_LEAST, 0);
		claim.complaint = intern("%s failed, though it is allowed", call);
	}
	if (claim.count + expected->error_count > MAX_ALTERNATIVES)
		return;
	for (size_t i = 0; i < expected->error_count; i++)
		allow(&claim, result, IS_EQUAL, -expected->errors[i]);
	claim_make(out, &claim);
}
