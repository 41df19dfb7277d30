/*
 * A run is judged against a sound kernel first. If that fails, it is judged against one with the
 * bugs that the profile expects. What fails then is new, unless it goes away without one of the
 * bugs that its event met. Further passes only name the bugs.
 */
#include "oracles/judge.h"

#include <stdlib.h>
#include <string.h>

struct judging {
	struct run_to_check run;
	struct pass sound;
	struct violations firsts; /* of each event, on a kernel with too few bugs */
	struct bug_set *met_by;	  /* each event, on a kernel with the expected bugs */
};

struct attempt {
	struct bug_set imitated;
	struct pass pass;
};

static void attempt_run(struct attempt *attempt, const struct judging *judging, struct pass wanted)
{
	struct pass *pass = &attempt->pass;

	*pass = wanted;
	pass->imitated = &attempt->imitated;
	pass->limit = judging->sound.has_given_up ? judging->sound.followed : 0;
	pass_run(pass, &judging->run);

	/*
	 * Where the model has lost track, nothing is excused. But once an event has failed, the
	 * sound model is wrong about it, and its further failures prove nothing.
	 */
	if (!pass->has_failed && pass->followed <= judging->sound.last_first.claim.op) {
		pass->has_failed = true;
		pass->violation = judging->sound.last_first;
	}
}

static size_t reach(const struct attempt *attempt)
{
	return attempt->pass.has_failed ? attempt->pass.violation.claim.op : SIZE_MAX;
}

/* The same, but with the bug if it lacks that, and without it if it has. */
static struct attempt attempt_toggling(const struct attempt *base, int bug,
				       const struct judging *judging)
{
	struct attempt other = { .imitated = base->imitated };

	other.imitated.has[bug] ^= true;
	attempt_run(&other, judging, (struct pass){ 0 });
	return other;
}

/* An expected bug may have been mended, or not show, and the right value is never wrong. */
static bool drop_mended_bug(struct attempt *best, const struct judging *judging)
{
	const struct violation *violation = &best->pass.violation;
	const struct bug_set *doubted = &best->pass.met;

	/* Where a sound kernel fails too, another event's bug hinders only by losing track. */
	for_each(first, &judging->firsts)
		if (first->event == violation->event && first->claim.op == violation->claim.op &&
		    !best->pass.has_given_up)
			doubted = &judging->met_by[violation->event];
	for_each_bug(bug) {
		if (!doubted->has[bug] || !best->imitated.has[bug])
			continue;

		struct attempt without = attempt_toggling(best, bug, judging);
		if (reach(&without) > reach(best)) {
			*best = without;
			return true;
		}
	}
	return false;
}

static void add_known(struct verdict *verdict, const struct violation *violation, int bug)
{
	struct violation *known = vector_add(&verdict->violations);

	*known = *violation;
	known->bug = bug;
}

/* Adds the bugs that the event met. If there is just one, it is the cause of the failure. */
static bool add_suspects(struct attempt *attempt, struct verdict *verdict,
			 const struct violation *violation, const struct bug_set *met)
{
	int suspects = 0, added = NONE;

	for_each_bug(bug) {
		suspects += met->has[bug];
		added = met->has[bug] && !attempt->imitated.has[bug] ? bug : added;
		attempt->imitated.has[bug] |= met->has[bug];
	}
	if (suspects == 1 && added != NONE)
		add_known(verdict, violation, added);
	return added != NONE;
}

/*
 * With just the bugs that the failed events met. A failure may end a pass, so that the next one
 * finds more of them.
 */
static struct attempt attempt_with_suspects(struct verdict *verdict, size_t end,
					    struct judging *judging)
{
	struct attempt attempt = { .pass = judging->sound };

	for (size_t next = 0;;) {
		bool has_more = false;

		for (; next < judging->firsts.count; next++) {
			const struct violation *violation = &judging->firsts.items[next];

			has_more |= violation->claim.op < end &&
				    add_suspects(&attempt, verdict, violation,
						 &judging->met_by[violation->event]);
		}
		if (!has_more)
			return attempt;
		attempt_run(&attempt, judging,
			    (struct pass){ .firsts = &judging->firsts, .goes_on = true });
	}
}

static bool is_named(const struct verdict *verdict, int bug)
{
	for_each(violation, &verdict->violations)
		if (violation->bug == bug)
			return true;
	return false;
}

/* It would account for the failures of other bugs too. */
static bool is_doubted_first(const struct known_bug *bug)
{
	return bug->is_erratic || bug->lingers;
}

/* A bug has shown if the run cannot be accounted for as far without it. */
static void add_needed(struct verdict *verdict, struct attempt needed,
		       const struct judging *judging)
{
	size_t end = reach(&needed);

	for (int is_first = 1; is_first >= 0; is_first--) {
		for_each_bug(bug) {
			if (!needed.pass.met.has[bug] ||
			    is_doubted_first(known_bugs[bug]) != is_first || is_named(verdict, bug))
				continue;

			struct attempt without = attempt_toggling(&needed, bug, judging);
			if (reach(&without) >= end)
				needed = without;
			else
				add_known(verdict, &without.pass.violation, bug);
		}
	}
}

/* Of the bugs that the kernel should lack, the one that accounts for most of the rest, or NULL. */
static const struct known_bug *find_returned(const struct attempt *best,
					     const struct judging *judging)
{
	const struct known_bug *found = NULL;
	size_t furthest = reach(best);
	struct bug_set all;
	struct pass survey = { .imitated = &all, .goes_on = true };

	for_each_bug(bug)
		all.has[bug] = best->imitated.has[bug] ||
			       should_lack(judging->run.features, known_bugs[bug]);
	pass_run(&survey, &judging->run);
	for_each_bug(bug) {
		if (!survey.met.has[bug] || best->imitated.has[bug])
			continue;

		struct attempt with = attempt_toggling(best, bug, judging);
		if (reach(&with) > furthest ||
		    (found && found->is_erratic && reach(&with) == furthest)) {
			furthest = reach(&with);
			found = known_bugs[bug];
		}
	}
	return found;
}

/* A call that needs a broken feature fails for that, which may be a known bug's doing. */
static void blame_feature(struct violation *violation, const struct run_to_check *run)
{
	size_t op = violation->claim.op;
	uint64_t broken = run->features->broken & op_needs(&run->program->items[op]);

	if (!broken || run->trace->results[op].value >= 0)
		return;
	violation->broken = &feature_specs[next_bit(broken, 0)];
	for_each_bug(bug)
		if (known_bugs[bug]->withholds & broken &&
		    should_lack(run->features, known_bugs[bug]))
			violation->returned = known_bugs[bug];
}

/* So that a new bug's reproducer passes whether the known ones have been mended or not. */
static void allow_for(struct claim *claim, const struct bug_set *imitated,
		      const struct run_to_check *run)
{
	AUTO_FREE struct claims claims = { 0 };
	struct pass pass = {
		.imitated = imitated, .claims = &claims, .only_oracle = NONE, .limit = claim->op + 1
	};

	pass_run(&pass, run);
	for_each(other, &claims)
		if (other->op == claim->op && strcmp(other->complaint, claim->complaint) == 0 &&
		    sum_same(&other->alternatives[0].seen, &claim->alternatives[0].seen) &&
		    claim_evaluate(other, run->trace) == CLAIM_FAILS)
			for (size_t i = 0; i < other->count; i++)
				claim_allow_once(claim, &other->alternatives[i]);
}

static int by_place(const void *a, const void *b)
{
	const struct violation *first = a, *second = b;

	return (int)first->claim.op - (int)second->claim.op ?: first->bug - second->bug;
}

static void explain(struct verdict *verdict, struct judging *judging)
{
	struct bug_set expected;

	for_each_bug(bug)
		expected.has[bug] =
			bug_standing(judging->run.features, known_bugs[bug]) == BUG_EXPECTED;

	struct attempt best = { .imitated = expected };
	attempt_run(&best, judging, (struct pass){ .met_by = judging->met_by });

	struct attempt suspects = attempt_with_suspects(verdict, reach(&best), judging);
	while (best.pass.has_failed && drop_mended_bug(&best, judging))
		;

	/* One event's bug may show in another's values. Then every bug is in doubt. */
	if (reach(&suspects) != reach(&best)) {
		verdict->violations.count = 0;
		suspects = best;
	}
	add_needed(verdict, suspects, judging);
	if (best.pass.has_failed) {
		struct violation *violation = vector_add(&verdict->violations);

		*violation = best.pass.violation;
		violation->returned = find_returned(&best, judging);
		blame_feature(violation, &judging->run);
		if (violation->returned)
			violation->return_title =
				bug_return_title(judging->run.features, violation->returned);
		allow_for(&violation->claim, NULL, &judging->run);
		allow_for(&violation->claim, &expected, &judging->run);
	}
	if (verdict->violations.count)
		qsort(verdict->violations.items, verdict->violations.count,
		      sizeof(struct violation), by_place);
}

struct verdict judge_as_written(const struct run_to_check *run)
{
	const struct program *program = run->program;
	const struct trace *trace = run->trace;
	struct verdict verdict = { 0 };
	struct judging judging = {
		.run = *run,
		.sound = { .tally = &verdict.tally,
			   .situations = &verdict.situations,
			   .firsts = &judging.firsts,
			   .goes_on = true },
	};

	pass_run(&judging.sound, &judging.run);
	verdict.followed = judging.sound.followed;
	if (judging.sound.has_failed) {
		judging.met_by = allocate(program->count * sizeof(*judging.met_by));
		explain(&verdict, &judging);
	}
	free(judging.met_by);
	free(judging.firsts.items);
	for (size_t i = 0; i < MIN(program->count, trace->count); i++)
		verdict.tally.perf_calls += op_is_perf_call(&program->items[i]) &&
					    trace->results[i].is_done &&
					    trace->results[i].value >= 0;
	verdict.tally.claims[oracle_named("kernel.crash")] +=
		!omits(run->features, OMIT_KERNEL_LOG);
	verdict.tally.claims[oracle_named("kernel.hang")]++;
	return verdict;
}
