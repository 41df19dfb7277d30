#include "oracles/call_result.h"

#include "base/intern.h"

/* Nearly every call needs this text, so it is made once. */
static const char *complaint_about_failing(const struct op *op)
{
	static _Thread_local const char *complaints[OP_KINDS];

	if (!complaints[op->kind])
		complaints[op->kind] = intern("%s failed, though it is allowed", op_spec(op)->name);
	return complaints[op->kind];
}

void claim_call_ends_as_expected(const struct fact *fact, struct checker *out)
{
	const struct expectation *expected = fact->call;
	const struct op *op = op_of(fact);
	const char *call = op_spec(op)->name;
	struct sum result = just(value_of(VALUE_RESULT, fact->op));
	struct claim claim;

	if (is_blind(fact->model, BLIND_UNKNOWN_RESULT, expected->is_unknown))
		return;
	if (expected->must_fail) {
		claim_at_most(out, result, constant(-1),
			      intern("%s succeeded, but %s", call, expected->reason));
		claim_begin(&claim,
			    intern("%s gave the wrong errno, where %s", call, expected->reason));
	} else {
		/* The result of a query is the number of programs that it listed. */
		bool is_zero = op_spec(op)->ioctl && op->kind != OP_QUERY_BPF;

		claim_begin(&claim, complaint_about_failing(op));
		claim_allow(&claim, &result, is_zero ? IS_EQUAL : IS_AT_LEAST, &(struct sum){ 0 });
	}
	if (is_blind(fact->model, BLIND_MANY_ERRNOS,
		     claim.count + expected->error_count > MAX_ALTERNATIVES))
		return;
	for (size_t i = 0; i < expected->error_count; i++)
		claim_allow(&claim, &result, IS_EQUAL,
			    &(struct sum){ .constant = -expected->errors[i] });
	claim_make(out, &claim);
}

static void check(const struct fact *fact, struct checker *out)
{
	if (!fact->call->is_about_privilege)
		claim_call_ends_as_expected(fact, out);
}

/* Pieces would throw the ring's accounts out, and only the user page is the reader's to write. */
static void check_remap(const struct fact *fact, struct checker *out)
{
	claim_equal(out, just(word_of(fact->op, 0, "split")), constant(0),
		    "a ring's mapping was split");
	claim_equal(out, just(word_of(fact->op, 1, "written")), constant(0),
		    "a ring's data could be written");
}

const struct oracle call_result = {
	.about = { .name = "call.result",
		   .promise =
			   "a call that the manual allows succeeds; one that it forbids fails with a documented errno; an ioctl that succeeds returns 0",
		   .source =
			   "perf_event_open(2), ERRORS; perf_mmap_may_split(); perf_mmap_fault()" },
	.on = { [FACT_CALL] = check, [FACT_REMAP] = check_remap },
};
