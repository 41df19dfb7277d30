/* Gives the minimizer a lab to run its candidates in. */
#include <stdlib.h>

#include "base/interrupt.h"
#include "replay/confirm/confirm.h"
#include "replay/lab/pair.h"
#include "replay/minimize/minimize.h"

enum {
	TELLING_RUNS = 5, /* fewer that show nothing prove nothing */
	MAX_ROUNDS = 3,
};

#define BUDGET (40 * SECOND)
#define COSTLY_BUDGET (150 * SECOND)

struct trial {
	struct lab *lab;
	struct symptom symptom;
	struct sighting best;
	uint64_t least_margin;
	bool has_shown;
	bool leaves_damage; /* so every candidate gets a fresh guest */
};

/* A crash leaves no trace that would tell. */
static size_t end_of_failure(const struct sighting *sighting)
{
	const struct program *program = &sighting->recording.program;
	size_t last = sighting->claim.op, end = last + 1;

	if (sighting->symptom.is_crash)
		return 0;
	while (end < program->count && (program->items[end].signal ||
					(program->items[end].race &&
					 program->items[end].race == program->items[last].race)))
		end++;
	return end;
}

/* What follows a failure cannot have caused it, so it goes without another run. */
static void cut_tail(struct sighting *sighting)
{
	struct recording *run = &sighting->recording;
	size_t end = end_of_failure(sighting);

	if (!end || symptom_is_difference(&sighting->symptom))
		return;

	/* These change how the whole program is run. */
	struct program tail = { .items = run->program.items + end,
				.count = run->program.count - end };
	if (!program_has(&tail, OP_COLD) && !program_counts_faults(&tail))
		run->program.count = run->trace.count = end;
}

static struct look look_in_lab(void *context, unsigned job, const struct program *candidate)
{
	const struct trial *trial = context;
	struct sighting seen = { 0 };

	if (trial->leaves_damage)
		session_retire_guest(lab_session(trial->lab, job));

	struct look look = { .showing =
				     lab_look(trial->lab, job, candidate, &trial->symptom, &seen) };

	if (look.showing == SHOWING_YES && margin_of(&seen) < trial->least_margin)
		look.showing = SHOWING_NO;
	if (look.showing != SHOWING_YES) {
		sighting_free(&seen);
		return look;
	}
	look.end = end_of_failure(&seen);
	/* A hang takes too long to be seen twice. The last measurement checks that one. */
	look.is_suspect = seen.history.programs.count > 1 && !trial->symptom.is_hang;
	look.evidence = duplicate(&seen, sizeof(seen));
	return look;
}

static void settle(void *context, void *evidence, bool is_best_so_far)
{
	struct trial *trial = context;
	struct lab *lab = trial->lab;

	trial->has_shown = true;
	if (is_best_so_far) {
		sighting_replace(&trial->best, evidence);
		lab->best_operations = trial->best.recording.program.count;
		if (lab->improved)
			lab->improved(lab->context, &trial->best);
	}
	sighting_free(evidence);
	free(evidence);
}

/* False if the shorter program was run again in vain: it owed its failure to earlier runs. */
static bool measure_shorter(struct finding *finding, struct trial *trial)
{
	struct sighting seen = { 0 };

	if (symptom_is_difference(&trial->symptom))
		return pair_repeat(trial->lab, &trial->best, STEADY_RUNS).shown == STEADY_RUNS ||
		       interrupted();
	lab_retire_guests(trial->lab);

	struct rate rate = lab_measure(trial->lab, &trial->best, RERUN_BUDGET, &seen);
	sighting_free(&seen);
	trial->has_shown |= rate.shown > 0;
	if (rate.shown)
		finding->rate = rate;
	return rate.shown || rate.runs < TELLING_RUNS * MAX(1 / rate_share(finding->rate), 1);
}

/* False if what came out does not fail on a fresh guest. */
static bool shrink_once(struct finding *finding, struct trial *trial, uint64_t deadline)
{
	struct program program = program_copy(&finding->best.recording.program);
	struct minimizing how = {
		.look = look_in_lab,
		.settle = settle,
		.context = trial,
		.jobs = lab_jobs(trial->lab),
		.rate = finding->rate,
		.end = end_of_failure(&finding->best),
		.is_costly = symptom_spoils_guest(&trial->symptom) || trial->leaves_damage,
		.deadline = deadline,
	};

	trial->best = sighting_copy(&finding->best);
	finding->shrinking = minimize(&program, &how) ? SHRINKING_DONE : SHRINKING_CUT_SHORT;
	lab_widen(trial->lab, &trial->best);

	bool stands_alone = measure_shorter(finding, trial);
	if (stands_alone)
		sighting_replace(&finding->best, &trial->best);
	else
		finding->shrinking = SHRINKING_CUT_SHORT;
	sighting_free(&trial->best);
	program_free(&program);
	return stands_alone;
}

/* Unforeseen: a wrong result that the kernel then repeats for every later program. */
static bool may_leave_damage(const struct symptom *symptom)
{
	return !symptom_spoils_guest(symptom) && !symptom_is_difference(symptom);
}

static void shrink(struct finding *finding, struct lab *lab, uint64_t least_margin)
{
	struct trial trial = { .lab = lab,
			       .symptom = finding->best.symptom,
			       .least_margin = least_margin };
	uint64_t deadline = lab_allow_shrinking(
		lab, symptom_spoils_guest(&trial.symptom) ? COSTLY_BUDGET : BUDGET);

	if (finding->needs_culprits)
		return;
	lab->stage = STAGE_SHRINKING;
	lab->best_programs = 1;
	lab->best_operations = finding->best.recording.program.count;

	/* If the failure has become much rarer, candidates had too few tries. */
	for (int round = 0; round < MAX_ROUNDS; round++) {
		double assumed = rate_share(finding->rate);

		if (!shrink_once(finding, &trial, deadline) && may_leave_damage(&trial.symptom) &&
		    !trial.leaves_damage && !lab_must_stop(lab)) {
			trial.leaves_damage = true;
			deadline = lab_allow_shrinking(lab, COSTLY_BUDGET);
			continue;
		}
		if (finding->shrinking != SHRINKING_DONE || clock_now() > deadline ||
		    rate_share(finding->rate) > assumed / 3)
			break;
	}
	if (trial.leaves_damage)
		lab_retire_guests(lab);
	if (finding->shrinking != SHRINKING_DONE)
		cut_tail(&finding->best);
	finding->is_confirmed |= trial.has_shown;
	if (!finding->is_confirmed)
		finding->rate.shown = 0;
}

void finding_minimize(struct finding *finding, struct lab *lab)
{
	shrink(finding, lab, 0);
}

void finding_minimize_widely(struct finding *finding, struct lab *lab)
{
	finding_confirm(finding, lab);
	if (finding->is_confirmed)
		shrink(finding, lab, MIN(margin_of(&finding->best) / 2, WIDE_MARGIN));
}
