#include "replay/lab/pair.h"

struct pair pair_run(struct lab *lab, const struct program *program)
{
	struct run_to_check sides[SIDES];
	struct pair pair = { 0 };

	for (enum side side = 0; side < SIDES; side++)
		session_queue(lab_side(lab, side), program, (struct manner){ 0 });
	for (enum side side = 0; side < SIDES; side++) {
		struct session *session = lab_side(lab, side);

		pair.runs[side] = session_run(session, program, &lab->error);
		sides[side] = (struct run_to_check){ session_features(session), program,
						     &pair.runs[side].trace };
	}
	if (pair.runs[SIDE_FIRST].outcome == RUN_TRACED &&
	    pair.runs[SIDE_OTHER].outcome == RUN_TRACED)
		pair.contrast = compare_runs(&sides[SIDE_FIRST], &sides[SIDE_OTHER]);
	return pair;
}

void pair_free(struct pair *pair)
{
	for_each_in_array(run, pair->runs)
		run_free(run);
}

struct sighting sighting_of_pair(const struct lab *lab, const struct program *program,
				 const struct pair *pair)
{
	struct sighting sighting =
		sighting_of_failure(session_features(lab->session), program,
				    &pair->runs[SIDE_FIRST].trace, &pair->contrast.failure);

	sighting.other.target = session_target(lab->other);
	sighting.other.features = *session_features(lab->other);
	sighting.other.trace = trace_copy(&pair->runs[SIDE_OTHER].trace);
	return sighting;
}

struct rate pair_repeat(struct lab *lab, const struct sighting *sighting, unsigned runs)
{
	const struct recording *first = &sighting->recording;
	struct contrast wanted = compare_runs(
		&(struct run_to_check){ &first->features, &first->program, &first->trace },
		&(struct run_to_check){ &sighting->other.features, &first->program,
					&sighting->other.trace });
	struct rate rate = { 0 };

	for (; rate.runs < runs && rate.shown == rate.runs; rate.runs++) {
		struct pair pair = pair_run(lab, &first->program);

		rate.shown += contrast_repeats(&wanted, &pair.contrast);
		pair_free(&pair);
	}
	return rate;
}
