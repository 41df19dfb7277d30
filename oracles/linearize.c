/*
 * A race that opens, closes or forks must have the results, and leave the state, of some order of
 * its operations that agrees with their clock readings. Each order is judged as a run in lockstep.
 */
#include <stdlib.h>

#include "oracles/judge.h"
#include "oracles/list.h"
#include "oracles/program_expect.h"
#include "program/order.h"

/* A run with its race in another order. */
struct rerun {
	struct program program;
	struct trace trace;
	struct run_to_check run;
};

static void rerun_free(struct rerun *rerun)
{
	program_free(&rerun->program);
	trace_free(&rerun->trace);
}

static const struct run_to_check *rearrange(struct rerun *rerun, const struct run_to_check *run,
					    const struct order *order)
{
	if (!rerun->program.count)
		*rerun = (struct rerun){ program_copy(run->program),
					 trace_copy(run->trace),
					 { run->features, &rerun->program, &rerun->trace, 0 } };
	order_apply(order, run->program, run->trace, rerun->program.items, rerun->trace.results);
	return &rerun->run;
}

static bool has_ordered_race(const struct run_to_check *run, struct order *order)
{
	return order_first(run->program, order) &&
	       order->race.end <= trace_judgeable(run->trace, run->program, run->features);
}

static struct violation *new_violation(const struct verdict *verdict)
{
	for_each(violation, &verdict->violations)
		if (violation->bug == NONE)
			return violation;
	return NULL;
}

static struct verdict judge_order(const struct run_to_check *rerun, const struct order *order)
{
	struct verdict verdict = judge_as_written(rerun);

	for_each(violation, &verdict.violations) {
		order_restore_claim(order, &violation->claim);
		if (violation->event != NONE)
			violation->event = order_source_of(order, (uint32_t)violation->event);
	}
	return verdict;
}

/* The one that accounts for more of the run, names the bug that is back, or needs fewer bugs. */
static bool is_better(const struct verdict *verdict, const struct verdict *other)
{
	const struct violation *own = new_violation(verdict), *others = new_violation(other);

	if (own && others)
		return own->claim.op == others->claim.op ? own->returned && !others->returned
							 : own->claim.op > others->claim.op;
	return own == others ? verdict->violations.count < other->violations.count : !own;
}

/* False if the claim has no room for them. */
static bool allow_too(struct claim *claim, const struct claim *other)
{
	bool fits = true;

	for (size_t n = 0; n < other->count; n++)
		fits &= claim_allow_once(claim, &other->alternatives[n]);
	premises_merge(&claim->premises, &other->premises);
	return fits && claim_is_complete(claim);
}

/*
 * A reproducer cannot tell which order it met, so it needs a claim that holds in each: that one of
 * those which failed here does not. An order that a call's result rules out needs no mention.
 */
static void allow_for_all(struct claim *claim, const struct claims *failed)
{
	for_each(other, failed)
		if (other->op == claim->op || !claim_is_about(other, VALUE_RESULT))
			allow_too(claim, other);
}

static struct verdict judge_by_model(const struct features *features, const struct program *program,
				     const struct trace *trace)
{
	struct run_to_check run = { features, program, trace, 0 };
	AUTO_FREE struct claims failed = { 0 };
	AUTO(rerun) rerun = { 0 };
	struct verdict best = { 0 };
	bool has_judged = false;
	struct order order;

	if (!has_ordered_race(&run, &order))
		return judge_as_written(&run);
	do {
		struct claim doubt = { .count = 1 };

		if (order_is_ruled_out(&order, trace, doubt.alternatives)) {
			*vector_add(&failed) = doubt;
			continue;
		}

		struct verdict verdict = judge_order(rearrange(&rerun, &run, &order), &order);
		if (new_violation(&verdict))
			*vector_add(&failed) = new_violation(&verdict)->claim;
		if (!has_judged || is_better(&verdict, &best))
			SWAP(best, verdict);
		verdict_free(&verdict);
		has_judged = true;
	} while ((!has_judged || best.violations.count) && order_next(program, &order));

	/* Only a clock that goes back rules out every order. */
	if (!has_judged)
		return judge_as_written(&run);
	if (new_violation(&best) && new_violation(&best)->claim.op >= order.race.first)
		allow_for_all(&new_violation(&best)->claim, &failed);
	return best;
}

struct verdict judge(const struct features *features, const struct program *program,
		     const struct trace *trace)
{
	struct verdict verdict = judge_by_model(features, program, trace);

	if (program->expects)
		judge_expects(&(struct run_to_check){ features, program, trace, 0 }, &verdict);
	return verdict;
}

static struct claims claims_as_written(const struct run_to_check *run, int oracle_or_none)
{
	struct claims claims = { 0 };

	pass_run(&(struct pass){ .claims = &claims, .only_oracle = oracle_or_none }, run);
	return claims;
}

static bool is_counterpart(const struct claim *a, const struct claim *b)
{
	return a->op == b->op && a->alternatives[0].relation == b->alternatives[0].relation &&
	       sum_same(&a->alternatives[0].seen, &b->alternatives[0].seen);
}

/* Keeps those that have a counterpart in the other order, and allows for that. */
static void keep_common(struct claims *claims, const struct claims *others, size_t race_end)
{
	size_t kept = 0, from = 0;

	for_each(claim, claims) {
		while (from < others->count && claim->op >= race_end &&
		       others->items[from].op < claim->op)
			from++;
		for (const struct claim *other = others->items + from;
		     other < others->items + others->count && other->op <= MAX(claim->op, race_end);
		     other++) {
			if (!is_counterpart(claim, other))
				continue;
			if (allow_too(claim, other))
				claims->items[kept++] = *claim;
			break;
		}
	}
	claims->count = kept;
}

static struct claims claims_by_model(const struct features *features, const struct program *program,
				     const struct trace *trace, int oracle_or_none)
{
	struct run_to_check run = { features, program, trace, 0 };
	struct claims claims = { 0 };
	AUTO(rerun) rerun = { 0 };
	struct order order;

	if (!has_ordered_race(&run, &order))
		return claims_as_written(&run, oracle_or_none);
	for (bool is_first = true; is_first || order_next(program, &order); is_first = false) {
		AUTO_FREE struct claims more = claims_as_written(rearrange(&rerun, &run, &order),
								 is_first ? oracle_or_none : NONE);

		for_each(claim, &more)
			order_restore_claim(&order, claim);
		if (is_first)
			SWAP(claims, more);
		else
			keep_common(&claims, &more, order.race.end);
	}
	return claims;
}

struct claims claims_about(const struct features *features, const struct program *program,
			   const struct trace *trace, int oracle_or_none)
{
	struct claims claims = claims_by_model(features, program, trace, oracle_or_none);

	if (program->expects && (oracle_or_none == NONE || oracle_or_none == program_expect_index))
		collect_expects(&(struct run_to_check){ features, program, trace, 0 }, &claims);
	return claims;
}
