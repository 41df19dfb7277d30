/* Brings a failure back, by its program alone or else with those that ran before it. */
#include "replay/confirm.h"

#include <string.h>

#include "program/reshape.h"
#include "replay/pair.h"
#include "replay/search.h"

enum {
	LONG_PROGRAM = 1000 /* its rate is better measured once it is shorter */
};

/* When earlier programs may be to blame, a replay of them tries this one again too. */
#define BRIEF_RERUN_BUDGET (4 * SECOND)
#define REPLAY_BUDGET (150 * SECOND)

static bool has_earlier_programs(const struct sighting *sighting)
{
	return sighting->history.programs.count > 1;
}

static bool comes_back_alone(struct finding *finding, struct lab *lab, uint64_t budget)
{
	struct sighting seen = { 0 };

	lab->stage = STAGE_CONFIRMING;
	lab_retire_guests(lab);
	finding->rate = lab_measure(lab, &finding->best, budget, &seen);
	finding->is_confirmed = finding->rate.shown;
	if (finding->is_confirmed)
		sighting_replace(&finding->best, &seen);
	return finding->is_confirmed;
}

/* The best sighting's history has shown the failure at this rate. */
static void blame_history(struct finding *finding, struct lab *lab, struct rate rate)
{
	struct sighting *best = &finding->best;
	struct program joined;

	lab_find_culprits(lab, best, rate, lab_allow_shrinking(lab, REPLAY_BUDGET));
	finding->culprits = log_copy(&best->history);
	memcpy(finding->culprits.check, best->recording.program.check, CHECK_SIZE);
	if (log_join(&finding->culprits, &joined)) {
		struct sighting last = sighting_copy(best);

		program_free(&best->recording.program);
		best->recording.program = joined;
		if (comes_back_alone(finding, lab, RERUN_BUDGET)) {
			sighting_free(&last);
			return;
		}
		sighting_replace(best, &last);
	}
	finding->is_confirmed = true;
	finding->needs_culprits = has_earlier_programs(best);
	finding->rate = rate;
}

static void confirm_difference(struct finding *finding, struct lab *lab)
{
	session_retire_guest(lab->session);
	session_retire_guest(lab->other);
	finding->rate = pair_repeat(lab, &finding->best, STEADY_RUNS);
	finding->is_confirmed = finding->rate.shown == STEADY_RUNS;
}

void finding_confirm(struct finding *finding, struct lab *lab)
{
	const struct sighting *original = &finding->original;
	bool can_replay = has_earlier_programs(original);

	if (symptom_is_difference(&original->symptom)) {
		confirm_difference(finding, lab);
		return;
	}
	if (comes_back_alone(finding, lab,
			     can_replay && original->symptom.is_crash ? BRIEF_RERUN_BUDGET
								      : RERUN_BUDGET) ||
	    !can_replay)
		return;

	uint64_t deadline =
		lab_allow(lab, original->symptom.is_crash ? REPLAY_BUDGET : RERUN_BUDGET);
	struct found found =
		lab_search(lab, &(struct search){ .log = &original->history,
						  .wish = wish_for(&original->symptom),
						  .best_merit = 1,
						  .patient_until = clock_now() + RERUN_BUDGET,
						  .deadline = deadline });
	if (found.merit) {
		sighting_replace(&finding->best, &found.sighting);
		finding_confirm_found(finding, lab, found.rate);
	}
}

void finding_confirm_found(struct finding *finding, struct lab *lab, struct rate rate)
{
	if (has_earlier_programs(&finding->best)) {
		if (!comes_back_alone(finding, lab, BRIEF_RERUN_BUDGET))
			blame_history(finding, lab, rate);
		return;
	}
	finding->rate = (struct rate){ 0 };
	if (finding->best.recording.program.count < LONG_PROGRAM)
		comes_back_alone(finding, lab, RERUN_BUDGET);
	finding->rate.shown += rate.shown;
	finding->rate.runs += rate.runs;
	finding->is_confirmed = true;
}
