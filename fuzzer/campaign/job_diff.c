#include "fuzzer/campaign/job_diff.h"

#include <inttypes.h>

#include "base/interrupt.h"

enum {
	QUICK_REPEATS = 3, /* before two boots are spent on a difference */
};

/* Made for each kernel in turn, so that what only one of them offers is tried too. */
static bool take_program(struct job *job, struct numbered_program *next)
{
	const struct campaign *campaign = job->campaign;
	const struct options *options = &campaign->options;

	if (!counts_take_number(campaign->counts, &next->number))
		return false;
	if (campaign->given)
		next->program = program_copy(&campaign->given[next->number].recording.program);
	else
		next->program = generate(
			session_features(reproduction_side(&job->repro, next->number % SIDES)),
			&options->areas, options->seed, next->number);
	job_choose_settings(job, next);
	return true;
}

static bool lacks_feature(struct job *job, const struct numbered_program *next)
{
	const struct program *program = &next->program;
	uint64_t lacking =
		program_needs(program) & ~(session_features(job->repro.session)->offered &
					   session_features(job->repro.other)->offered);

	if (lacking)
		counts_add_explained(job->campaign->counts, program, next->number,
				     feature_specs[next_bit(lacking, 0)].name);
	return lacking;
}

/* Counts a program that is no finding, and keeps the first few with a comment. */
static void count_aside(const struct campaign *campaign, enum counter counter, const char *kind,
			const struct numbered_program *next, const char *comment)
{
	struct text text = { 0 };

	if (counts_add(campaign->counts, counter, 1) > KEPT_EXAMPLES)
		return;
	program_print(&next->program, &text);
	text_add(&text, "# %s\n", comment);
	workspace_keep(campaign->workspace, "aside", kind, &next->number, &text);
}

/* False if it is not steady. */
static bool follow_difference(struct job *job, const struct numbered_program *next,
			      const struct pair *pair)
{
	struct failure failure = failure_of_pair(&job->repro, &next->program, pair);

	if (pair_repeat(&job->repro, &failure, QUICK_REPEATS).shown == QUICK_REPEATS) {
		job_investigate(job, &failure, NULL, next->number);
		return true;
	}

	AUTO_FREE char *comment =
		format("At r%u, once: %s; %" PRId64 " and %" PRId64, failure.claim.op,
		       failure.symptom.title, pair->contrast.seen, pair->contrast.other_seen);
	if (!interrupted())
		count_aside(job->campaign, COUNTER_UNSTEADY, "unsteady", next, comment);
	failure_free(&failure);
	return false;
}

/* The finding is about the kernel that breaks the promise, so its repro.c fails there. */
static bool follow_fix(struct job *job, const struct numbered_program *next,
		       const struct pair *pair)
{
	const struct run *runs = pair->runs;
	struct pair turned = { .runs = { runs[SIDE_OTHER], runs[SIDE_FIRST] },
			       .verdicts = { pair->verdicts[SIDE_OTHER],
					     pair->verdicts[SIDE_FIRST] } };
	struct run_to_check sides[SIDES];

	reproduction_turn(&job->repro);
	for (enum side side = 0; side < SIDES; side++)
		sides[side] = (struct run_to_check){ session_features(
							     reproduction_side(&job->repro, side)),
						     &next->program, &turned.runs[side].trace, 0 };
	turned.contrast = compare_runs(&sides[SIDE_FIRST], &sides[SIDE_OTHER]);

	bool is_followed = turned.contrast.likeness == RUNS_DIFFER &&
			   pair_blame(&turned) == BLAME_THIS &&
			   follow_difference(job, next, &turned);
	reproduction_turn(&job->repro);
	return is_followed;
}

/* A crash, or a failure in what is not compared, such as a time: as in a campaign of one. */
static void follow_alone(struct job *job, const struct numbered_program *next, enum side side,
			 const struct run *run, const struct violation *violation)
{
	struct reproduction *repro = &job->repro;

	if (side == SIDE_OTHER)
		reproduction_turn(repro);

	struct failure failure =
		violation ? failure_of_violation(session_features(repro->session), &next->program,
						 &run->trace, violation)
			  : failure_of_crash(repro->session, &next->program, run);
	if (side == SIDE_FIRST || failure.symptom.bug == NONE)
		job_investigate(job, &failure, NULL, next->number);
	else
		failure_free(&failure);
	if (side == SIDE_OTHER)
		reproduction_turn(repro);
}

static void follow_failures(struct job *job, const struct numbered_program *next,
			    const struct pair *pair)
{
	const struct violation *first = first_new_violation(&pair->verdicts[SIDE_FIRST]);
	const struct violation *other = first_new_violation(&pair->verdicts[SIDE_OTHER]);
	enum blame blame = pair->contrast.likeness == RUNS_DIFFER ? pair_blame(pair) : BLAME_OLD;
	bool is_followed = (blame == BLAME_THIS || blame == BLAME_NEITHER) &&
			   follow_difference(job, next, pair);

	/* What comes and goes is no difference, but a failure all the same. */
	if (first && !(blame == BLAME_THIS && is_followed))
		follow_alone(job, next, SIDE_FIRST, &pair->runs[SIDE_FIRST], first);
	if (other && !pair_side_shares(pair, SIDE_FIRST, other) &&
	    !(blame == BLAME_OTHER && follow_fix(job, next, pair)))
		follow_alone(job, next, SIDE_OTHER, &pair->runs[SIDE_OTHER], other);
}

static void follow_traces(struct job *job, const struct numbered_program *next,
			  const struct pair *pair)
{
	struct counts *counts = job->campaign->counts;
	const struct contrast *contrast = &pair->contrast;
	enum side worse = pair->runs[SIDE_FIRST].trace.header.ending == ENDING_COMPLETE
				  ? SIDE_OTHER
				  : SIDE_FIRST;

	counts_add_ending(
		counts,
		&(struct recording){ *session_features(reproduction_side(&job->repro, worse)),
				     next->program, pair->runs[worse].trace },
		next->number);
	counts_add_contrast(counts, contrast);
	if (contrast->likeness == RUNS_DIFFER_BY_FEATURE)
		counts_add_explained(counts, &next->program, next->number, contrast->feature);
	job_count_known(job, &next->program, &pair->verdicts[SIDE_FIRST]);
	follow_failures(job, next, pair);
}

static void count_shared_crash(struct job *job, const struct numbered_program *next,
			       const struct run *run)
{
	struct symptom symptom = symptom_of_crash(&run->crash);

	symptom_judge_crash(&symptom, session_features(job->repro.session), &next->program);
	count_aside(job->campaign, COUNTER_SHARED_CRASHES, "crash", next, run->crash.title);
	counts_note_shared(job->campaign->counts, &symptom);
}

static bool has_ended(const struct run *run)
{
	return run->outcome == RUN_TRACED || run->outcome == RUN_CRASHED;
}

static void compare_next(struct job *job, const struct numbered_program *next)
{
	AUTO(pair) pair = pair_run(&job->repro, &next->program);
	const struct run *first = &pair.runs[SIDE_FIRST], *other = &pair.runs[SIDE_OTHER];

	if (has_ended(first) && has_ended(other))
		job_count_program(job, next);
	else if (!interrupted())
		job_count_loss(job, next, &job->repro.error);
	if (first->outcome == RUN_TRACED && other->outcome == RUN_TRACED)
		follow_traces(job, next, &pair);
	else if (first->outcome == RUN_CRASHED && other->outcome == RUN_CRASHED &&
		 strcmp(first->crash.title, other->crash.title) == 0)
		count_shared_crash(job, next, first);
	else
		for (enum side side = 0; side < SIDES; side++)
			if (pair.runs[side].outcome == RUN_CRASHED ||
			    first_new_violation(&pair.verdicts[side]))
				follow_alone(job, next, side, &pair.runs[side],
					     first_new_violation(&pair.verdicts[side]));
}

void job_compare(struct job *job)
{
	struct numbered_program next;

	while (!job_is_over(job) && take_program(job, &next)) {
		job_set_deadline(job);
		if (!lacks_feature(job, &next))
			compare_next(job, &next);
		program_free(&next.program);
		job_count_boots(job);
	}
}
