#include "replay/reproduce/pair.h"

#include <stdio.h>
#include <string.h>

struct pair pair_run(struct reproduction *repro, const struct program *program)
{
	struct run_to_check sides[SIDES];
	struct pair pair = { 0 };

	for (enum side side = 0; side < SIDES; side++)
		session_queue(reproduction_side(repro, side), program, (struct manner){ 0 });
	for (enum side side = 0; side < SIDES; side++) {
		struct session *session = reproduction_side(repro, side);

		pair.runs[side] = session_run(session, program, &repro->error);
		sides[side] = (struct run_to_check){ session_features(session), program,
						     &pair.runs[side].trace, 0 };
	}
	if (pair.runs[SIDE_FIRST].outcome == RUN_TRACED &&
	    pair.runs[SIDE_OTHER].outcome == RUN_TRACED)
		pair.contrast = compare_runs(&sides[SIDE_FIRST], &sides[SIDE_OTHER]);
	for (enum side side = 0; side < SIDES; side++) {
		if (pair.runs[side].outcome != RUN_TRACED)
			continue;
		pair.verdicts[side] = judge(sides[side].features, program, sides[side].trace);
		if (verdict_spoils_guest(&pair.verdicts[side]))
			session_retire_guest(reproduction_side(repro, side));
	}
	return pair;
}

void pair_free(struct pair *pair)
{
	for_each_in_array(run, pair->runs)
		run_free(run);
	for_each_in_array(verdict, pair->verdicts)
		verdict_free(verdict);
}

bool pair_side_shares(const struct pair *pair, enum side side, const struct violation *violation)
{
	for_each(own, &pair->verdicts[side].violations)
		if (own->bug == NONE && own->claim.op == violation->claim.op &&
		    strcmp(own->claim.complaint, violation->claim.complaint) == 0)
			return true;
	return false;
}

/* A new failure of that side alone, by the time of the difference; or NULL. */
static const struct violation *breach_of(const struct pair *pair, enum side side)
{
	const struct violation *violation = first_new_violation(&pair->verdicts[side]);

	return violation && violation->claim.op <= pair->contrast.violation.claim.op &&
			       !pair_side_shares(pair, side == SIDE_FIRST ? SIDE_OTHER : SIDE_FIRST,
						 violation)
		       ? violation
		       : NULL;
}

enum blame pair_blame(const struct pair *pair)
{
	if (breach_of(pair, SIDE_FIRST))
		return BLAME_THIS;
	if (breach_of(pair, SIDE_OTHER))
		return BLAME_OTHER;
	for_each_in_array(verdict, pair->verdicts)
		for_each(violation, &verdict->violations)
			if (violation->claim.op <= pair->contrast.violation.claim.op)
				return BLAME_OLD;
	return BLAME_NEITHER;
}

/* It gets the title and the key that `fuzz` would give it, so that --known names both. */
static void name_after_breach(struct failure *failure, const struct violation *violation)
{
	struct symptom breach = symptom_of_violation(violation, &failure->recording.trace);
	struct symptom *symptom = &failure->symptom;

	symptom->returned = breach.returned;
	memcpy(symptom->key, breach.key, sizeof(symptom->key));
	snprintf(symptom->title, sizeof(symptom->title), "%.30s%s%.280s",
		 breach.returned ? "" : symptom_promise(&breach)->name, breach.returned ? "" : ": ",
		 breach.title);
	failure->other.broken = symptom_promise(&breach);
}

struct failure failure_of_pair(const struct reproduction *repro, const struct program *program,
			       const struct pair *pair)
{
	struct failure failure =
		failure_of_violation(session_features(repro->session), program,
				     &pair->runs[SIDE_FIRST].trace, &pair->contrast.violation);

	failure.symptom.blame = pair_blame(pair);
	if (failure.symptom.blame == BLAME_THIS)
		name_after_breach(&failure, breach_of(pair, SIDE_FIRST));
	failure.other.target = session_target(repro->other);
	failure.other.features = *session_features(repro->other);
	failure.other.trace = trace_copy(&pair->runs[SIDE_OTHER].trace);
	return failure;
}

struct rate pair_repeat(struct reproduction *repro, const struct failure *failure, unsigned runs)
{
	const struct recording *first = &failure->recording;
	struct contrast wanted = compare_runs(
		&(struct run_to_check){ &first->features, &first->program, &first->trace, 0 },
		&(struct run_to_check){ &failure->other.features, &first->program,
					&failure->other.trace, 0 });
	struct rate rate = { 0 };

	for (; rate.runs < runs && rate.shown == rate.runs; rate.runs++) {
		AUTO(pair) pair = pair_run(repro, &first->program);

		rate.shown += contrast_repeats(&wanted, &pair.contrast);
	}
	return rate;
}
