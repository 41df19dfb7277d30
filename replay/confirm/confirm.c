/* Brings a failure back, by its program alone or else with those that ran before it. */
#include "replay/confirm/confirm.h"

#include <string.h>

#include "program/reshape.h"
#include "program/schedule.h"
#include "replay/confirm/search.h"
#include "replay/reproduce/pair.h"

enum {
	TOO_LONG_TO_MEASURE = 1000, /* operations: better once it is shorter */
	TELLING_CRASHES = 4,
};

/* When earlier programs may be to blame, a replay of them tries this one again too. */
#define BRIEF_RERUN_BUDGET (4 * SECOND)
#define REPLAY_BUDGET (150 * SECOND)
#define FREQUENT 0.3

static bool has_earlier_programs(const struct failure *failure)
{
	return failure->history.programs.count > 1;
}

static bool comes_back(struct finding *finding, struct reproduction *repro, uint64_t budget)
{
	struct failure seen = { 0 };

	repro->stage = STAGE_CONFIRMING;
	reproduction_retire_guests(repro);
	finding->rate = reproduction_measure(repro, &finding->best, budget, &seen);
	if (!finding->rate.shown)
		return false;
	finding->is_confirmed = true;
	failure_replace(&finding->best, &seen);
	return true;
}

/* Takes over the other form of the failure. If that does not come back, the finding is as it was.
 */
static bool comes_back_as(struct finding *finding, struct reproduction *repro,
			  struct failure *other)
{
	AUTO(failure) last = failure_copy(&finding->best);
	struct rate rate = finding->rate;

	failure_replace(&finding->best, other);
	if (comes_back(finding, repro, RERUN_BUDGET))
		return true;
	failure_replace(&finding->best, &last);
	finding->rate = rate;
	return false;
}

/* A race that was won by luck is won each time if it is held in the right place. */
static void try_holding(struct finding *finding, struct reproduction *repro)
{
	const struct recording *run = &finding->original.recording;
	AUTO_FREE struct holds holds = holds_passed(&run->program, &run->trace);
	uint64_t deadline = reproduction_allow(repro, BRIEF_RERUN_BUDGET);

	for_each(hold, &holds) {
		AUTO(program) held = program_with_hold(&run->program, hold);
		AUTO(failure) seen = { 0 };
		int shown = 0;

		while (shown < 2 && clock_now() < deadline &&
		       reproduction_attempt(repro, 0, &held, &finding->best.symptom, &seen) ==
			       SHOWING_YES)
			shown++;
		if (shown < 2)
			continue;
		comes_back_as(finding, repro, &seen);
		return;
	}
}

static struct found replay(struct reproduction *repro, const struct failure *failure,
			   uint64_t budget)
{
	return reproduction_search(
		repro, &(struct search){ .log = &failure->history,
					 .wish = wish_for(&failure->symptom),
					 .best_merit = 1,
					 .patient_until = clock_now() + RERUN_BUDGET,
					 .deadline = reproduction_allow(repro, budget) });
}

static bool comes_back_joined(struct finding *finding, struct reproduction *repro)
{
	struct program joined;

	if (!log_join(&finding->culprits, &joined))
		return false;

	struct failure whole = failure_copy(&finding->best);
	program_free(&whole.recording.program);
	whole.recording.program = joined;
	return comes_back_as(finding, repro, &whole);
}

/* The best failure's history has shown the failure at this rate. */
static void blame_history(struct finding *finding, struct reproduction *repro, struct rate rate)
{
	struct failure *best = &finding->best;

	reproduction_find_culprits(repro, best, rate,
				   reproduction_allow_shrinking(repro, REPLAY_BUDGET));
	finding->culprits = log_copy(&best->history);
	memcpy(finding->culprits.check, best->recording.program.check, CHECK_SIZE);
	if (comes_back_joined(finding, repro))
		return;

	struct found again = replay(repro, best, REPLAY_BUDGET);
	finding->needs_culprits = has_earlier_programs(best);
	finding->is_confirmed |= again.merit > 0;
	finding->rate = again.merit		? again.rate
			: finding->rate.shown	? finding->rate
			: finding->is_confirmed ? rate
						: (struct rate){ 0, again.passes };
	failure_free(&again.failure);
}

/* A crash that comes often, yet never at a guest's first run, is prepared by the run before. */
static bool comes_back_alone(struct finding *finding, struct reproduction *repro, uint64_t budget)
{
	if (!comes_back(finding, repro, budget))
		return false;
	if (has_earlier_programs(&finding->best) && finding->rate.shown >= TELLING_CRASHES &&
	    rate_share(finding->rate) >= FREQUENT)
		blame_history(finding, repro, (struct rate){ 1, 1 });
	return true;
}

static void confirm_difference(struct finding *finding, struct reproduction *repro)
{
	session_retire_guest(repro->session);
	session_retire_guest(repro->other);
	finding->rate = pair_repeat(repro, &finding->best, STEADY_RUNS);
	finding->is_confirmed = finding->rate.shown == STEADY_RUNS;
}

void finding_confirm(struct finding *finding, struct reproduction *repro)
{
	const struct failure *original = &finding->original;
	bool can_replay = has_earlier_programs(original), is_crash = original->symptom.is_crash;

	if (symptom_is_difference(&original->symptom)) {
		confirm_difference(finding, repro);
		return;
	}
	comes_back_alone(finding, repro,
			 can_replay && is_crash ? BRIEF_RERUN_BUDGET : RERUN_BUDGET);
	if (!finding->is_confirmed || rate_share(finding->rate) < FREQUENT)
		try_holding(finding, repro);
	if (finding->is_confirmed || !can_replay)
		return;

	struct found found = replay(repro, original, is_crash ? REPLAY_BUDGET : RERUN_BUDGET);
	if (!found.merit)
		return;
	finding->is_confirmed = true;
	failure_replace(&finding->best, &found.failure);
	finding_confirm_found(finding, repro, found.rate);
}

bool finding_confirm_found(struct finding *finding, struct reproduction *repro, struct rate rate)
{
	if (has_earlier_programs(&finding->best)) {
		if (!comes_back_alone(finding, repro, BRIEF_RERUN_BUDGET))
			blame_history(finding, repro, rate);
	} else if (finding->best.recording.program.count >= TOO_LONG_TO_MEASURE) {
		finding->rate = rate;
		return true;
	} else if (!comes_back_alone(finding, repro, RERUN_BUDGET) && finding->is_confirmed) {
		finding->rate = (struct rate){ rate.shown, rate.runs + finding->rate.runs };
	}
	return finding->is_confirmed;
}
