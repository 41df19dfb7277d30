#include "replay/reproduce/rerun.h"

#include "base/guard.h"
#include "replay/reproduce/pair.h"

enum {
	MAX_RERUNS = 400,
	MAX_FRESH_RERUNS = 5, /* where each needs a guest of its own */
	ENOUGH_SHOWINGS = 8,
	ENOUGH_STEADY_CRASHES = 3,
};

static enum showing attempt_both(struct reproduction *repro, const struct program *program,
				 const struct symptom *symptom, struct failure *seen)
{
	AUTO(pair) pair = pair_run(repro, program);
	enum showing showing = SHOWING_NO;

	for (enum side side = 0; side < SIDES; side++)
		if (reproduction_gives_up(repro, reproduction_side(repro, side), &pair.runs[side]))
			showing = SHOWING_GIVE_UP;
	if (pair.contrast.likeness == RUNS_DIFFER) {
		AUTO(failure) failure = failure_of_pair(repro, program, &pair);

		if (symptom_same(&failure.symptom, symptom)) {
			failure_replace(seen, &failure);
			showing = SHOWING_YES;
		}
	}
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
	struct failure *kept = reruns->seen;
	AUTO(failure) seen = { 0 };

	if (leaks(&failure->symptom))
		session_retire_guest(reproduction_session(repro, job));

	enum showing showing = reproduction_attempt(repro, job, &failure->recording.program,
						    &failure->symptom, &seen);
	guard(&repro->lock);
	if (showing == SHOWING_YES &&
	    (!kept->recording.program.count || seen.history.op_count <= kept->history.op_count))
		failure_replace(kept, &seen);
	return showing;
}

struct rate reproduction_measure(struct reproduction *repro, const struct failure *failure,
				 uint64_t budget, struct failure *seen)
{
	struct reruns reruns = { repro, failure, budget, 0, seen };

	return rate_measure(&(struct measuring){ reproduction_jobs(repro), rerun, has_run_enough,
						 .context = &reruns });
}
