/* Runs a failure again: to confirm it, and for the minimizer. */
#include "replay/confirm.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "replay/pair.h"

enum {
	MAX_RERUNS = 400,
	MAX_FRESH_RERUNS = 5, /* where each needs a boot */
	ENOUGH_SHOWINGS = 8,
	STEADY_RUNS = 20, /* of a difference */
	MAX_STRAYS = 4,
};

#define RERUN_BUDGET (20 * SECOND)
#define MINIMIZE_BUDGET (40 * SECOND)
#define COSTLY_MINIMIZE_BUDGET (150 * SECOND)

void lab_free(struct lab *lab)
{
	for_each(stray, &lab->strays)
		sighting_free(stray);
	free(lab->strays.items);
}

uint64_t lab_allow(const struct lab *lab, uint64_t budget)
{
	return MIN(clock_now() + budget, lab->deadline ?: UINT64_MAX);
}

static void keep_stray(struct lab *lab, struct sighting *sighting)
{
	bool is_wanted = lab->strays.count < MAX_STRAYS;

	for_each(stray, &lab->strays)
		is_wanted &= !symptom_same(&stray->symptom, &sighting->symptom);
	if (is_wanted)
		*vector_add(&lab->strays) = *sighting;
	else
		sighting_free(sighting);
}

static bool look_at_crash(struct lab *lab, const struct program *program, const struct run *run,
			  const struct symptom *symptom, struct sighting *seen)
{
	struct sighting sighting = sighting_of_crash(session_features(lab->session), program, run);
	bool is_same = symptom_same(&sighting.symptom, symptom);

	if (is_same)
		sighting_replace(seen, &sighting);
	else
		keep_stray(lab, &sighting);
	return is_same;
}

static bool look_at_trace(struct lab *lab, const struct program *program, const struct trace *trace,
			  const struct symptom *symptom, struct sighting *seen)
{
	const struct features *features = session_features(lab->session);
	struct verdict verdict = judge(features, program, trace);
	bool is_same = false;

	for_each(failure, &verdict.failures) {
		struct symptom other = symptom_of_failure(failure);

		is_same = symptom_same(&other, symptom);
		if (is_same) {
			struct sighting sighting =
				sighting_of_failure(features, program, trace, failure);

			sighting_replace(seen, &sighting);
			break;
		}
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(lab->session);
	verdict_free(&verdict);
	return is_same;
}

/* If another guest boots after a run that failed, it was the program that ended the last. */
static bool must_give_up(struct lab *lab, struct session *session, const struct run *run)
{
	if (run->outcome == RUN_FAILED && !session_guest(session, &lab->error))
		lab->has_failed = true;
	return lab->has_failed || run->outcome == RUN_INTERRUPTED;
}

static enum showing look_at_both(struct lab *lab, const struct program *program,
				 const struct symptom *symptom, struct sighting *seen)
{
	struct pair pair = pair_run(lab, program);
	enum showing showing = SHOWING_NO;

	for (enum side side = 0; side < SIDES; side++)
		if (must_give_up(lab, lab_side(lab, side), &pair.runs[side]))
			showing = SHOWING_GIVE_UP;
	if (pair.contrast.likeness == RUNS_DIFFER) {
		struct sighting sighting = sighting_of_pair(lab, program, &pair);

		if (symptom_same(&sighting.symptom, symptom)) {
			sighting_replace(seen, &sighting);
			showing = SHOWING_YES;
		}
		sighting_free(&sighting);
	}
	pair_free(&pair);
	return showing;
}

enum showing lab_look(struct lab *lab, const struct program *program, const struct symptom *symptom,
		      struct sighting *seen)
{
	if (lab->has_failed)
		return SHOWING_GIVE_UP;
	if (symptom_is_difference(symptom))
		return look_at_both(lab, program, symptom, seen);

	struct run run = session_run(lab->session, program, &lab->error);
	enum showing showing = SHOWING_NO;

	if (must_give_up(lab, lab->session, &run))
		showing = SHOWING_GIVE_UP;
	else if (run.outcome == RUN_CRASHED
			 ? look_at_crash(lab, program, &run, symptom, seen)
			 : run.outcome == RUN_TRACED &&
				   look_at_trace(lab, program, &run.trace, symptom, seen))
		showing = SHOWING_YES;
	run_free(&run);
	return showing;
}

void lab_keep_console(struct lab *lab, struct sighting *sighting)
{
	struct error ignored;
	struct guest *guest =
		sighting->console.length ? NULL : session_guest(lab->session, &ignored);

	if (guest)
		text_add(&sighting->console, "%s", guest_console(guest));
}

/* `*seen` ends up as the last run that showed it. */
static struct rate measure(struct lab *lab, const struct sighting *sighting, struct sighting *seen)
{
	const struct symptom *symptom = &sighting->symptom;
	bool is_costly = symptom_spoils_guest(symptom), leaks = is_costly && !symptom->is_crash;
	uint64_t deadline = UINT64_MAX;
	struct rate rate = { 0 };

	while (rate.shown < (is_costly ? 1 : ENOUGH_SHOWINGS) &&
	       rate.runs < (leaks ? MAX_FRESH_RERUNS : MAX_RERUNS) && clock_now() < deadline) {
		if (leaks)
			session_retire_guest(lab->session);

		enum showing showing = lab_look(lab, &sighting->recording.program, symptom, seen);
		if (showing == SHOWING_GIVE_UP)
			break;
		if (!rate.runs++) /* the boot is not counted */
			deadline = lab_allow(lab, RERUN_BUDGET);
		rate.shown += showing == SHOWING_YES;
	}
	return rate;
}

void finding_confirm(struct finding *finding, struct lab *lab)
{
	struct sighting seen = { 0 };

	session_retire_guest(lab->session);
	if (symptom_is_difference(&finding->best.symptom)) {
		session_retire_guest(lab->other);
		finding->rate = pair_repeat(lab, &finding->best, STEADY_RUNS);
		finding->is_confirmed = finding->rate.shown == STEADY_RUNS;
		return;
	}
	finding->rate = measure(lab, &finding->best, &seen);
	finding->is_confirmed = finding->rate.shown;
	if (finding->is_confirmed)
		sighting_replace(&finding->best, &seen);
}

struct trial {
	struct lab *lab;
	struct symptom symptom;
	struct sighting latest, best;
	uint64_t least_margin;
};

static enum showing trial_shows(void *context, const struct program *candidate)
{
	struct trial *trial = context;
	enum showing showing = lab_look(trial->lab, candidate, &trial->symptom, &trial->latest);

	return showing == SHOWING_YES && margin_of(&trial->latest) < trial->least_margin
		       ? SHOWING_NO
		       : showing;
}

static void trial_improved(void *context)
{
	struct trial *trial = context;

	sighting_replace(&trial->best, &trial->latest);
}

/* False if the shorter program was run again in vain: it owed its failure to earlier runs. */
static bool measure_shorter(struct finding *finding, struct trial *trial)
{
	if (trial->symptom.is_crash)
		return true;
	if (symptom_is_difference(&trial->symptom))
		return pair_repeat(trial->lab, &trial->best, STEADY_RUNS).shown == STEADY_RUNS ||
		       interrupted();

	struct rate rate = measure(trial->lab, &trial->best, &trial->latest);
	if (rate.shown)
		finding->rate = rate;
	return rate.shown || rate.runs < MAX_FRESH_RERUNS;
}

static void shrink(struct finding *finding, struct lab *lab, uint64_t least_margin)
{
	struct trial trial = { .lab = lab,
			       .symptom = finding->best.symptom,
			       .least_margin = least_margin };
	struct program program = program_copy(&finding->best.recording.program);
	bool is_costly = symptom_spoils_guest(&trial.symptom);
	struct minimizing how = {
		.shows = trial_shows,
		.improved = trial_improved,
		.context = &trial,
		.rate = finding->rate,
		.is_costly = is_costly,
		.deadline = lab_allow(lab, is_costly ? COSTLY_MINIMIZE_BUDGET : MINIMIZE_BUDGET),
	};

	finding->shrinking = minimize(&program, &how) ? SHRINKING_DONE : SHRINKING_CUT_SHORT;
	if (!trial.best.recording.program.count)
		trial.best = sighting_copy(&finding->best);
	lab_widen(lab, &trial.best);
	if (measure_shorter(finding, &trial))
		sighting_replace(&finding->best, &trial.best);
	else
		finding->shrinking = SHRINKING_CUT_SHORT;
	sighting_free(&trial.best);
	sighting_free(&trial.latest);
	program_free(&program);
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
