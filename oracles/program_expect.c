#include "oracles/program_expect.h"

#include <stdio.h>

#include "base/intern.h"
#include "oracles/grounds.h"
#include "oracles/list.h"
#include "program/expect.h"
#include "program/raw.h"

/* A kernel that refuses a raw operation lacks the feature, unless a line speaks of that result. */
static size_t first_refusal(const struct run_to_check *run, const struct claims *expects)
{
	size_t end = trace_judgeable(run->trace, run->program, run->features);

	for (size_t op = 0; op < end; op++) {
		bool is_lacking =
			op_is_raw(&run->program->items[op]) && run->trace->results[op].value < 0;

		for_each(claim, expects)
			is_lacking &= !comparison_of_result(claim, op);
		if (is_lacking)
			return op;
	}
	return end;
}

/* A reproducer's variables stay 0 where a handler has not run. */
static void rest_on_handlers(const struct program *program, struct claim *claim)
{
	for (size_t i = 0; i < 2 * claim->count; i++) {
		const struct comparison *comparison = &claim->alternatives[i / 2];
		const struct sum *sum = i % 2 ? &comparison->bound : &comparison->seen;

		for (size_t term = 0; term < sum->count; term++) {
			struct value value = sum->terms[term].value;
			struct premises ran =
				given(value_of(VALUE_PROGRESS, value.op), IS_UNEQUAL, 0);

			if (value.kind != VALUE_TID && value.kind != VALUE_PROGRESS &&
			    program->items[value.op].signal)
				premises_merge(&claim->premises, &ran);
		}
	}
}

void collect_expects(const struct run_to_check *run, struct claims *claims)
{
	AUTO_FREE struct claims expects = program_expects(run->program);
	size_t end = first_refusal(run, &expects);

	for_each(claim, &expects) {
		if (claim->op >= end)
			continue;
		*vector_add(claims) = *claim;
		rest_on_handlers(run->program, &claims->items[claims->count - 1]);
	}
}

static void add_violation(const struct run_to_check *run, const struct claim *claim,
			  struct verdict *verdict)
{
	struct violation *at = vector_add(&verdict->violations);

	for (; at > verdict->violations.items && at[-1].claim.op > claim->op; at--)
		*at = at[-1];
	*at = (struct violation){ .claim = *claim,
				  .oracle = program_expect_index,
				  .bug = NONE,
				  .event = NONE,
				  .grounds = grounds_of(claim, run->program, run->trace) };
	snprintf(at->key, sizeof(at->key), "%s | %s | %s | - | - | -", claim->oracle,
		 claim->complaint, op_spec(&run->program->items[claim->op])->name);
}

/* A program passes only if each line holds, so one with no answer takes the others' credit too. */
void judge_expects(const struct run_to_check *run, struct verdict *verdict)
{
	AUTO_FREE struct claims expects = program_expects(run->program);
	size_t end = first_refusal(run, &expects), answered = 0;
	struct tally *tally = &verdict->tally;
	bool has_failed = false;

	for_each(claim, &expects) {
		enum truth truth =
			claim->op < end ? claim_evaluate(claim, run->trace) : CLAIM_CANNOT_TELL;

		if (truth == CLAIM_FAILS)
			add_violation(run, claim, verdict);
		has_failed |= truth == CLAIM_FAILS;
		answered += truth != CLAIM_CANNOT_TELL;
		if (truth != CLAIM_CANNOT_TELL || tally->untold)
			continue;
		tally->untold =
			claim->op < end
				? intern("a value that is expected at r%u did not come", claim->op)
				: intern("the kernel does not take r%zu, which `expect` rests on",
					 end);
	}
	tally->claims[program_expect_index] = tally->untold && !has_failed ? 0 : answered;
}

const struct oracle program_expect = {
	.about = { .name = EXPECT_ORACLE,
		   .promise = "what the test's author expects holds",
		   .source = "the program's expect lines" },
};
