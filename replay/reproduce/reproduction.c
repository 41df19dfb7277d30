#include "replay/reproduce/reproduction.h"

#include <stdlib.h>

#include "base/guard.h"
#include "base/interrupt.h"
#include "replay/reproduce/checked.h"

enum {
	MAX_STRAYS = 16
};

void reproduction_free(struct reproduction *repro)
{
	failures_free(&repro->strays);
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

static enum showing judge_crash_for(struct reproduction *repro, struct failure crash,
				    struct wish wish, struct failure *seen)
{
	if (wish.merit(wish.context, &crash.symptom) > 0) {
		failure_replace(seen, &crash);
		return SHOWING_YES;
	}
	reproduction_keep_stray(repro, &crash);
	return SHOWING_NO;
}

static enum showing judge_trace_for(struct reproduction *repro, struct session *session,
				    const struct program *program, const struct trace *trace,
				    struct wish wish, struct failure *seen)
{
	const struct features *features = session_features(session);
	AUTO(verdict) verdict = judge(features, program, trace);
	const struct violation *wanted = NULL, *fresh = first_new_violation(&verdict);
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
	/* An `expect` line says nothing of a program that has other grounds. */
	if (fresh && fresh != wanted && !fresh->grounds && repro->keeps_wrong_results) {
		struct failure stray = failure_of_violation(features, program, trace, fresh);

		reproduction_keep_stray(repro, &stray);
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(session);
	return wanted ? SHOWING_YES : SHOWING_NO;
}

/* If another guest boots after a run that failed, it was the program that ended the last. */
bool reproduction_gives_up(struct reproduction *repro, struct session *session,
			   const struct run *run)
{
	struct error error;

	if (run->outcome == RUN_FAILED && !session_guest(session, &error)) {
		guard(&repro->lock);
		repro->error = error;
		repro->has_failed = true;
	}
	return repro->has_failed || run->outcome == RUN_INTERRUPTED;
}

enum showing reproduction_attempt_for(struct reproduction *repro, unsigned job,
				      const struct program *program, struct wish wish,
				      struct failure *seen)
{
	struct session *session = reproduction_session(repro, job);
	struct error error;

	if (repro->has_failed)
		return SHOWING_GIVE_UP;

	AUTO(run) run = session_run(session, program, &error);
	repro->runs++;
	repro->checked_runs += run.outcome == RUN_CRASHED;
	repro->finished_runs +=
		run.outcome == RUN_CRASHED ||
		(run.outcome == RUN_TRACED && run.trace.header.ending == ENDING_COMPLETE);
	if (reproduction_gives_up(repro, session, &run))
		return SHOWING_GIVE_UP;
	if (run.outcome == RUN_CRASHED)
		return judge_crash_for(repro, failure_of_crash(session, program, &run), wish, seen);
	if (run.outcome == RUN_TRACED)
		return judge_trace_for(repro, session, program, &run.trace, wish, seen);
	return SHOWING_NO;
}

void reproduction_keep_console(struct reproduction *repro, struct failure *failure)
{
	struct error ignored;
	struct guest *guest =
		failure->console.length ? NULL : session_guest(repro->session, &ignored);

	if (guest)
		text_add(&failure->console, "%s", guest_console(guest));
}
