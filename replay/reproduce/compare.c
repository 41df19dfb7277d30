#include "replay/reproduce/compare.h"

#include <stdio.h>
#include <string.h>

#include "base/intern.h"

const struct promise kernels_agree = {
	.name = "diff",
	.promise =
		"two kernels give the same errnos, exact counts, and numbers of records and signals",
	.source = "the other kernel",
};

/* The first operation that did not go the same way in both runs, or the program's length. */
static size_t parting(const struct run_to_check *run, const struct run_to_check *other)
{
	size_t op = 0;

	for (; op < run->program->count; op++) {
		const struct result *a = &run->trace->results[op], *b = &other->trace->results[op];

		if (a->is_done != b->is_done || (a->value < 0) != (b->value < 0) ||
		    a->progress != b->progress)
			break;
	}
	return op;
}

/* The feature which, if it were as on the other kernel, would change what the model expects. */
static bool blame_feature(const struct run_to_check *run, const struct features *theirs,
			  const struct measure *measure, char name[FEATURE_NAME_SIZE])
{
	for (int aspect = 0; aspect < features_aspects(); aspect++) {
		struct features mixed = *run->features;
		const char *borrowed = features_borrow(&mixed, theirs, aspect);

		if (!borrowed)
			continue;

		AUTO_FREE struct measures measures =
			measures_of(&(struct run_to_check){ &mixed, run->program, run->trace, 0 });
		if (!measures_expect_alike(measures_find(&measures, measure), measure)) {
			snprintf(name, FEATURE_NAME_SIZE, "%s", borrowed);
			return true;
		}
	}
	return false;
}

static const char *ending_of(int64_t result)
{
	const char *name = result < 0 && result > NOT_MAPPED ? strerrorname_np((int)-result) : NULL;

	return result >= 0 ? "succeeds" : intern("gives %s", name ?: "an unknown errno");
}

static void describe(struct contrast *contrast, const struct measure *measure)
{
	struct violation *violation = &contrast->violation;
	struct claim *claim = &violation->claim;

	claim->oracle = kernels_agree.name;
	claim->complaint =
		measure->topic == TOPIC_RESULTS
			? intern("%s %s, and on the other kernel it %s", measure->subject,
				 ending_of(contrast->seen), ending_of(contrast->other_seen))
			: intern("%s differs from the other kernel's", measure->subject);
	claim->op = measure->op;
	claim->premises = measure->premises;
	claim->count = 1;
	claim->alternatives[0] = (struct comparison){
		.seen = measure->sum,
		.relation = contrast->other_seen == measure->ceiling ? IS_AT_LEAST : IS_EQUAL,
		.bound = constant(contrast->other_seen),
	};
	violation->oracle = violation->bug = NONE;
	snprintf(violation->key, sizeof(violation->key), "%s | %s | %s", claim->oracle,
		 claim->complaint, measure->place);
}

static void compare_one(struct contrast *contrast, const struct run_to_check *run,
			const struct measure *ours, const struct run_to_check *other,
			const struct measure *theirs)
{
	if (!theirs || !measure_evaluate(ours, run->trace, &contrast->seen) ||
	    !measure_evaluate(theirs, other->trace, &contrast->other_seen) ||
	    !premises_hold(&ours->premises, other->trace))
		return;

	bool differs = contrast->seen != contrast->other_seen;
	if (!measures_expect_alike(ours, theirs)) {
		if (differs && (blame_feature(run, other->features, ours, contrast->feature) ||
				blame_feature(other, run->features, theirs, contrast->feature)))
			contrast->likeness = RUNS_DIFFER_BY_FEATURE;
	} else if (ours->is_fixed && theirs->is_fixed) {
		contrast->compared[ours->topic]++;
		if (differs) {
			contrast->likeness = RUNS_DIFFER;
			describe(contrast, ours);
		}
	}
}

/* What a race yields may rest on any of its operations. */
static bool precedes(const struct program *program, size_t op, size_t parted)
{
	const struct op *ops = program->items;

	return op < parted &&
	       (parted == program->count || !ops[op].race || ops[op].race != ops[parted].race);
}

static bool is_parting_itself(const struct measure *measure, size_t parted)
{
	return measure->op == parted && (measure->topic == TOPIC_RESULTS ||
					 measure->sum.terms[0].value.kind == VALUE_PROGRESS);
}

struct contrast compare_runs(const struct run_to_check *run, const struct run_to_check *other)
{
	AUTO_FREE struct measures ours = measures_of(run), theirs = measures_of(other);
	struct contrast contrast = { .likeness = RUNS_AGREE };
	size_t parted = parting(run, other);

	for_each(measure, &ours)
		if (contrast.likeness == RUNS_AGREE &&
		    (precedes(run->program, measure->op, parted) ||
		     is_parting_itself(measure, parted)))
			compare_one(&contrast, run, measure, other,
				    measures_find(&theirs, measure));
	return contrast;
}

bool contrast_repeats(const struct contrast *a, const struct contrast *b)
{
	return a->likeness == RUNS_DIFFER && b->likeness == RUNS_DIFFER && a->seen == b->seen &&
	       a->other_seen == b->other_seen && a->violation.claim.op == b->violation.claim.op &&
	       strcmp(a->violation.key, b->violation.key) == 0;
}
