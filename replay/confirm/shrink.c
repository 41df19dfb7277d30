/* Gives the minimizer a reproduction to run its candidates in. */
#include <stdlib.h>

#include "base/interrupt.h"
#include "replay/confirm/confirm.h"
#include "replay/minimize/minimize.h"
#include "replay/reproduce/pair.h"
#include "vm/corruption.h"

enum {
	TELLING_RUNS = 5, /* fewer that show nothing prove nothing */
	MAX_ROUNDS = 3,
	FEW_OPERATIONS = 8,
};

#define BUDGET (40 * SECOND)
#define COSTLY_BUDGET (150 * SECOND)

struct trial {
	struct reproduction *repro;
	struct symptom symptom;
	struct symptom
		unexplained; /* the same complaint, where no known bug would account for it */
	struct failure best;
	uint64_t least_margin;
	bool has_shown;
	bool leaves_damage;    /* so every candidate gets a fresh guest */
	atomic_bool has_moved; /* a candidate has crashed under another title */
	bool follows_moves;    /* so any crash will do */
};

static int merit_of(const void *context, const struct symptom *symptom)
{
	struct trial *trial = *(struct trial *const *)context;
	bool has_moved = trial->symptom.is_crash && symptom->is_crash && !symptom->is_hang &&
			 symptom->bug == NONE && !symptom_same(symptom, &trial->symptom);

	trial->has_moved |= has_moved;
	return has_moved ? trial->follows_moves
			 : symptom_same(symptom, &trial->symptom) ||
				   symptom_same(symptom, &trial->unexplained);
}

/* A crash leaves no trace that would tell. */
static size_t end_of_failure(const struct failure *failure)
{
	const struct program *program = &failure->recording.program;
	size_t last = failure->claim.op, end = last + 1;

	if (failure->symptom.is_crash)
		return 0;
	while (end < program->count && (program->items[end].signal ||
					(program->items[end].race &&
					 program->items[end].race == program->items[last].race)))
		end++;
	return end;
}

/* What follows a failure cannot have caused it, so it goes without another run. */
static void cut_tail(struct failure *failure)
{
	struct recording *run = &failure->recording;
	size_t end = end_of_failure(failure);

	if (!end || symptom_is_difference(&failure->symptom))
		return;

	/* These change how the whole program is run. */
	struct program tail = { .items = run->program.items + end,
				.count = run->program.count - end };
	if (!program_has(&tail, OP_COLD) && !program_counts_faults(&tail))
		run->program.count = run->trace.count = end;
}

static struct attempt attempt_candidate(void *context, unsigned job,
					const struct program *candidate)
{
	struct trial *trial = context;
	struct failure seen = { 0 };

	if (trial->leaves_damage)
		session_retire_guest(reproduction_session(trial->repro, job));

	struct attempt attempt = {
		.showing =
			trial->symptom.is_crash || trial->unexplained.kind[0]
				? reproduction_attempt_for(trial->repro, job, candidate,
							   (struct wish){ merit_of, &trial }, &seen)
				: reproduction_attempt(trial->repro, job, candidate,
						       &trial->symptom, &seen)
	};

	if (attempt.showing == SHOWING_YES && margin_of(&seen) < trial->least_margin)
		attempt.showing = SHOWING_NO;
	if (attempt.showing != SHOWING_YES) {
		failure_free(&seen);
		return attempt;
	}
	attempt.end = end_of_failure(&seen);
	/* A hang takes too long to be seen twice. The last measurement checks that one. */
	attempt.is_suspect = seen.history.programs.count > 1 && !trial->symptom.is_hang;
	attempt.evidence = duplicate(&seen, sizeof(seen));
	return attempt;
}

static void settle(void *context, void *evidence, bool is_best_so_far)
{
	struct trial *trial = context;
	struct reproduction *repro = trial->repro;

	/* A crash is sought on a fresh guest. Any other failure has yet to show on one. */
	trial->has_shown |= trial->symptom.is_crash;
	if (is_best_so_far) {
		failure_replace(&trial->best, evidence);
		repro->best_operations = trial->best.recording.program.count;
		if (repro->improved)
			repro->improved(repro->context, &trial->best);
	}
	failure_free(evidence);
	free(evidence);
}

/* False if the shorter program was run again in vain: it owed its failure to earlier runs. */
static bool measure_shorter(struct finding *finding, struct trial *trial)
{
	AUTO(failure) seen = { 0 };

	if (symptom_is_difference(&trial->symptom))
		return pair_repeat(trial->repro, &trial->best, STEADY_RUNS).shown == STEADY_RUNS ||
		       interrupted();
	reproduction_retire_guests(trial->repro);

	struct rate rate = reproduction_measure(trial->repro, &trial->best, RERUN_BUDGET, &seen);
	trial->has_shown |= rate.shown > 0;
	if (rate.shown)
		finding->rate = rate;
	/* With no time for a run, the longer form is the one that is known to stand alone. */
	if (!rate.runs && finding->is_confirmed && !trial->symptom.is_crash && !interrupted())
		return false;
	return rate.shown || rate.runs < runs_to_expect(finding->rate, TELLING_RUNS);
}

/* False if what came out does not fail on a fresh guest. */
static bool shrink_once(struct finding *finding, struct trial *trial, uint64_t deadline)
{
	AUTO(program) program = program_copy(&finding->best.recording.program);
	struct minimizing how = {
		.attempt = attempt_candidate,
		.settle = settle,
		.context = trial,
		.jobs = reproduction_jobs(trial->repro),
		.rate = finding->rate,
		.end = end_of_failure(&finding->best),
		.is_costly = symptom_spoils_guest(&trial->symptom) || trial->leaves_damage,
		.deadline = deadline,
	};

	trial->best = failure_copy(&finding->best);
	finding->shrinking = minimize(&program, &how) ? SHRINKING_DONE : SHRINKING_CUT_SHORT;
	reproduction_widen(trial->repro, &trial->best);

	bool stands_alone = measure_shorter(finding, trial);
	if (stands_alone)
		failure_replace(&finding->best, &trial->best);
	else
		finding->shrinking = SHRINKING_CUT_SHORT;
	failure_free(&trial->best);
	return stands_alone;
}

/* Unforeseen: a wrong result that the kernel then repeats for every later program. */
static bool may_leave_damage(const struct symptom *symptom)
{
	return !symptom_spoils_guest(symptom) && !symptom_is_difference(symptom);
}

/* Damaged memory fails wherever it is used next, and most operations only decide where that is. */
static bool wanders(const struct finding *finding, const struct trial *trial)
{
	const struct failure *best = &finding->best;

	return trial->has_moved && !trial->follows_moves &&
	       best->recording.program.count > FEW_OPERATIONS &&
	       (title_tells_of_corruption(best->symptom.key) ||
		console_tells_of_corruption(text_string(&best->console), best->console.length));
}

static void shrink(struct finding *finding, struct reproduction *repro, uint64_t least_margin)
{
	struct trial trial = { .repro = repro,
			       .symptom = finding->best.symptom,
			       .least_margin = least_margin };
	uint64_t deadline = reproduction_allow_shrinking(
		repro, symptom_spoils_guest(&trial.symptom) ? COSTLY_BUDGET : BUDGET);

	if (finding->needs_culprits)
		return;
	/* What fails alike without a known bug's precondition is not that bug. */
	if (trial.symptom.returned && !trial.symptom.is_crash &&
	    !symptom_is_difference(&trial.symptom))
		trial.unexplained = symptom_of_violation(
			&(struct violation){ .claim = finding->best.claim, .bug = NONE },
			&finding->best.recording.trace);
	repro->stage = STAGE_SHRINKING;
	repro->best_programs = 1;
	repro->best_operations = finding->best.recording.program.count;

	/* If the failure has become much rarer, candidates had too few tries. */
	for (int round = 0; round < MAX_ROUNDS; round++) {
		double assumed = rate_share(finding->rate);

		if (!shrink_once(finding, &trial, deadline) && may_leave_damage(&trial.symptom) &&
		    !trial.leaves_damage && !reproduction_must_stop(repro)) {
			trial.leaves_damage = true;
			deadline = reproduction_allow_shrinking(repro, COSTLY_BUDGET);
			continue;
		}
		if (wanders(finding, &trial) && !reproduction_must_stop(repro)) {
			trial.follows_moves = true;
			deadline = reproduction_allow_shrinking(repro, COSTLY_BUDGET);
			continue;
		}
		if (finding->shrinking != SHRINKING_DONE || clock_now() > deadline ||
		    rate_share(finding->rate) > assumed / 3)
			break;
	}
	if (trial.leaves_damage)
		reproduction_retire_guests(repro);
	if (finding->shrinking != SHRINKING_DONE)
		cut_tail(&finding->best);
	finding->is_confirmed |= trial.has_shown;
	if (!finding->is_confirmed)
		finding->rate.shown = 0;
}

void finding_minimize(struct finding *finding, struct reproduction *repro)
{
	shrink(finding, repro, 0);
}

void finding_minimize_widely(struct finding *finding, struct reproduction *repro)
{
	finding_confirm(finding, repro);
	if (finding->is_confirmed)
		shrink(finding, repro, MIN(margin_of(&finding->best) / 2, WIDE_MARGIN));
}
