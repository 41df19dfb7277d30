#include "replay/reproduce/reproduction.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "replay/reproduce/checked.h"
#include "replay/reproduce/pair.h"

enum {
	MAX_RERUNS = 400,
	MAX_FRESH_RERUNS = 5, /* where each needs a guest of its own */
	ENOUGH_SHOWINGS = 8,
	ENOUGH_STEADY_CRASHES = 3,
	MAX_STRAYS = 16,
};

void reproduction_free(struct reproduction *repro)
{
	for_each(stray, &repro->strays)
		failure_free(stray);
	free(repro->strays.items);
	free((void *)repro->helpers.items);
}

unsigned reproduction_jobs(const struct reproduction *repro)
{
	return 1 + (unsigned)repro->helpers.count;
}

struct session *reproduction_session(const struct reproduction *repro, unsigned job)
{
	return job ? repro->helpers.items[job - 1] : repro->session;
}

void reproduction_retire_guests(struct reproduction *repro)
{
	for (unsigned job = 0; job < reproduction_jobs(repro); job++)
		session_retire_guest(reproduction_session(repro, job));
}

uint64_t reproduction_allow(const struct reproduction *repro, uint64_t budget)
{
	return MIN(clock_now() + budget, repro->deadline ?: UINT64_MAX);
}

uint64_t reproduction_allow_shrinking(const struct reproduction *repro, uint64_t budget)
{
	return repro->shrinks_until ?: reproduction_allow(repro, budget);
}

bool reproduction_must_stop(const struct reproduction *repro)
{
	return interrupted() || repro->has_failed ||
	       (repro->deadline && clock_now() >= repro->deadline);
}

void reproduction_keep_stray(struct reproduction *repro, struct failure *failure)
{
	struct failure *place = NULL;

	pthread_mutex_lock(&repro->lock);
	for_each(stray, &repro->strays)
		if (symptom_same(&stray->symptom, &failure->symptom))
			place = stray;
	if (!place && repro->strays.count < MAX_STRAYS)
		place = vector_add(&repro->strays);
	else if (place && place->recording.program.count <= failure->recording.program.count)
		place = NULL;
	if (place)
		failure_replace(place, failure);
	pthread_mutex_unlock(&repro->lock);
	failure_free(failure);
}

static int is_same(const void *wanted, const struct symptom *symptom)
{
	return symptom_same(wanted, symptom);
}

struct wish wish_for(const struct symptom *symptom)
{
	return (struct wish){ is_same, symptom };
}

static bool judge_crash_for(struct reproduction *repro, struct failure crash, struct wish wish,
			    struct failure *seen)
{
	bool is_wanted = wish.merit(wish.context, &crash.symptom) > 0;

	if (is_wanted)
		failure_replace(seen, &crash);
	else
		reproduction_keep_stray(repro, &crash);
	return is_wanted;
}

static bool judge_trace_for(struct reproduction *repro, struct session *session,
			    const struct program *program, const struct trace *trace,
			    struct wish wish, struct failure *seen)
{
	const struct features *features = session_features(session);
	struct verdict verdict = judge(features, program, trace);
	const struct violation *wanted = NULL, *new = first_new_violation(&verdict);
	int highest = 0;

	repro->checked_runs +=
		checking_of(features, program, trace, &verdict.tally, NULL) == CHECKED_TO_ITS_END;
	for_each(violation, &verdict.violations) {
		struct symptom symptom = symptom_of_violation(violation, trace);
		int merit = wish.merit(wish.context, &symptom);

		wanted = merit > highest ? violation : wanted;
		highest = MAX(highest, merit);
	}
	if (wanted) {
		struct failure failure = failure_of_violation(features, program, trace, wanted);

		failure_replace(seen, &failure);
	}
	if (new &&new != wanted && repro->keeps_wrong_results) {
		struct failure stray = failure_of_violation(features, program, trace, new);

		reproduction_keep_stray(repro, &stray);
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(session);
	verdict_free(&verdict);
	return highest;
}

/* If another guest boots after a run that failed, it was the program that ended the last. */
static bool must_give_up(struct reproduction *repro, struct session *session, const struct run *run)
{
	struct error error;

	if (run->outcome == RUN_FAILED && !session_guest(session, &error)) {
		pthread_mutex_lock(&repro->lock);
		repro->error = error;
		repro->has_failed = true;
		pthread_mutex_unlock(&repro->lock);
	}
	return repro->has_failed || run->outcome == RUN_INTERRUPTED;
}

static enum showing attempt_both(struct reproduction *repro, const struct program *program,
				 const struct symptom *symptom, struct failure *seen)
{
	struct pair pair = pair_run(repro, program);
	enum showing showing = SHOWING_NO;

	for (enum side side = 0; side < SIDES; side++)
		if (must_give_up(repro, reproduction_side(repro, side), &pair.runs[side]))
			showing = SHOWING_GIVE_UP;
	if (pair.contrast.likeness == RUNS_DIFFER) {
		struct failure failure = failure_of_pair(repro, program, &pair);

		if (symptom_same(&failure.symptom, symptom)) {
			failure_replace(seen, &failure);
			showing = SHOWING_YES;
		}
		failure_free(&failure);
	}
	pair_free(&pair);
	return showing;
}

enum showing reproduction_attempt_for(struct reproduction *repro, unsigned job,
				      const struct program *program, struct wish wish,
				      struct failure *seen)
{
	struct session *session = reproduction_session(repro, job);
	enum showing showing = SHOWING_NO;
	struct error error;

	if (repro->has_failed)
		return SHOWING_GIVE_UP;

	struct run run = session_run(session, program, &error);
	repro->runs++;
	repro->checked_runs += run.outcome == RUN_CRASHED;
	repro->finished_runs +=
		run.outcome == RUN_CRASHED ||
		(run.outcome == RUN_TRACED && run.trace.header.ending == ENDING_COMPLETE);
	if (must_give_up(repro, session, &run))
		showing = SHOWING_GIVE_UP;
	else if (run.outcome == RUN_CRASHED
			 ? judge_crash_for(repro, failure_of_crash(session, program, &run), wish,
					   seen)
			 : run.outcome == RUN_TRACED &&
				   judge_trace_for(repro, session, program, &run.trace, wish, seen))
		showing = SHOWING_YES;
	run_free(&run);
	return showing;
}

enum showing reproduction_attempt(struct reproduction *repro, unsigned job,
				  const struct program *program, const struct symptom *symptom,
				  struct failure *seen)
{
	if (symptom_is_difference(symptom) && !repro->has_failed)
		return attempt_both(repro, program, symptom, seen);
	return reproduction_attempt_for(repro, job, program, wish_for(symptom), seen);
}

void reproduction_keep_console(struct reproduction *repro, struct failure *failure)
{
	struct error ignored;
	struct guest *guest =
		failure->console.length ? NULL : session_guest(repro->session, &ignored);

	if (guest)
		text_add(&failure->console, "%s", guest_console(guest));
}

struct reruns {
	struct reproduction *repro;
	const struct failure *failure;
	uint64_t budget, deadline;
	struct failure *seen;
};

static bool leaks(const struct symptom *symptom)
{
	return symptom_spoils_guest(symptom) && !symptom->is_crash;
}

static bool is_known_well_enough(const struct symptom *symptom, struct rate rate)
{
	if (leaks(symptom))
		return rate.shown || rate.runs >= MAX_FRESH_RERUNS;
	if (symptom->is_hang)
		return rate.shown || rate.runs >= MAX_RERUNS;
	return rate.runs >= MAX_RERUNS ||
	       rate.shown >= (symptom->is_crash && rate_is_steady(rate) ? ENOUGH_STEADY_CRASHES
									: ENOUGH_SHOWINGS);
}

static bool has_run_enough(void *context, struct rate rate)
{
	struct reruns *reruns = context;

	if (!rate.runs) /* the boot is not counted */
		return false;
	reruns->deadline = reruns->deadline ?: reproduction_allow(reruns->repro, reruns->budget);
	return is_known_well_enough(&reruns->failure->symptom, rate) ||
	       clock_now() >= reruns->deadline;
}

static enum showing rerun(void *context, unsigned job)
{
	const struct reruns *reruns = context;
	const struct failure *failure = reruns->failure;
	struct reproduction *repro = reruns->repro;
	struct failure seen = { 0 }, *kept = reruns->seen;

	if (leaks(&failure->symptom))
		session_retire_guest(reproduction_session(repro, job));

	enum showing showing = reproduction_attempt(repro, job, &failure->recording.program,
						    &failure->symptom, &seen);
	pthread_mutex_lock(&repro->lock);
	if (showing == SHOWING_YES &&
	    (!kept->recording.program.count || seen.history.op_count <= kept->history.op_count))
		failure_replace(kept, &seen);
	pthread_mutex_unlock(&repro->lock);
	failure_free(&seen);
	return showing;
}

struct rate reproduction_measure(struct reproduction *repro, const struct failure *failure,
				 uint64_t budget, struct failure *seen)
{
	struct reruns reruns = { repro, failure, budget, 0, seen };

	return rate_measure(&(struct measuring){ reproduction_jobs(repro), rerun, has_run_enough,
						 &reruns, false });
}
