/* A job that runs each program on two kernels. The other kernel is the first one's baseline. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "fuzzer/campaign/job.h"

enum {
	QUICK_REPEATS = 3, /* before two boots are spent on a difference */
};

/* Made for each kernel in turn, so that what only one of them offers is tried too. */
static bool take_program(struct job *job, struct numbered_program *next)
{
	struct campaign *campaign = job->campaign;
	const struct options *options = campaign->options;

	if (!campaign_take_number(campaign, &next->number))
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

/* With the lock held. Keeps the shortest program for each feature. */
static void set_apart(struct campaign *campaign, const char *feature, const struct program *program)
{
	struct explanation *found = NULL;
	struct text text = { 0 };

	for_each(explanation, &campaign->diff.explained)
		if (strcmp(explanation->feature, feature) == 0)
			found = explanation;
	if (!found) {
		found = vector_add(&campaign->diff.explained);
		snprintf(found->feature, sizeof(found->feature), "%s", feature);
	}
	if (found->programs++ && found->shortest <= program->count)
		return;
	found->shortest = program->count;
	program_print(program, &text);
	campaign_keep(campaign, "explained", feature, &text);
}

static bool lacks_feature(struct job *job, const struct numbered_program *next)
{
	const struct program *program = &next->program;
	uint64_t lacking =
		program_needs(program) & ~(session_features(job->repro.session)->offered &
					   session_features(job->repro.other)->offered);

	if (lacking) {
		pthread_mutex_lock(&job->campaign->lock);
		set_apart(job->campaign, feature_specs[next_bit(lacking, 0)].name, program);
		numbers_finish(&job->campaign->numbers, next->number);
		pthread_mutex_unlock(&job->campaign->lock);
	}
	return lacking;
}

/* Counts a program that is no finding, and keeps the first few with a comment. */
static void count_aside(struct campaign *campaign, uint64_t *count, const char *kind,
			const struct numbered_program *next, const char *comment)
{
	pthread_mutex_lock(&campaign->lock);
	if ((*count)++ < KEPT_EXAMPLES) {
		char *name = format("%s-%" PRIu64, kind, next->number);
		struct text text = { 0 };

		program_print(&next->program, &text);
		text_add(&text, "# %s\n", comment);
		campaign_keep(campaign, "aside", name, &text);
		free(name);
	}
	pthread_mutex_unlock(&campaign->lock);
}

/* False if it is not steady. */
static bool follow_difference(struct job *job, const struct numbered_program *next,
			      const struct pair *pair)
{
	struct failure failure = failure_of_pair(&job->repro, &next->program, pair);

	if (pair_repeat(&job->repro, &failure, QUICK_REPEATS).shown == QUICK_REPEATS) {
		job_investigate(job, &failure, next->number);
		return true;
	}

	char *comment =
		format("At r%u, once: %s; %" PRId64 " and %" PRId64, failure.claim.op,
		       failure.symptom.title, pair->contrast.seen, pair->contrast.other_seen);
	if (!interrupted())
		count_aside(job->campaign, &job->campaign->diff.unsteady, "unsteady", next,
			    comment);
	free(comment);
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
						     &next->program, &turned.runs[side].trace };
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
		job_investigate(job, &failure, next->number);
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
	struct campaign *campaign = job->campaign;
	const struct contrast *contrast = &pair->contrast;
	enum side worse = pair->runs[SIDE_FIRST].trace.header.ending == ENDING_COMPLETE
				  ? SIDE_OTHER
				  : SIDE_FIRST;

	pthread_mutex_lock(&campaign->lock);
	campaign_count_ending(campaign, session_features(reproduction_side(&job->repro, worse)),
			      next, &pair->runs[worse].trace);
	for (int topic = 0; topic < TOPICS; topic++)
		campaign->diff.compared[topic] += contrast->compared[topic];
	if (contrast->likeness == RUNS_DIFFER_BY_FEATURE)
		set_apart(campaign, contrast->feature, &next->program);
	for_each(violation, &pair->verdicts[SIDE_FIRST].violations)
		if (violation->bug != NONE)
			campaign_count_known(campaign, &next->program, violation->bug,
					     violation->oracle);
	pthread_mutex_unlock(&campaign->lock);
	follow_failures(job, next, pair);
}

static void count_shared_crash(struct job *job, const struct numbered_program *next,
			       const struct run *run)
{
	struct campaign *campaign = job->campaign;
	struct symptom symptom = symptom_of_crash(&run->crash);

	symptom_judge_crash(&symptom, session_features(job->repro.session), &next->program);
	count_aside(campaign, &campaign->diff.shared_crashes, "crash", next, run->crash.title);
	pthread_mutex_lock(&campaign->lock);
	closing_add_symptom(&campaign->diff.shared, HEADING_ALREADY_THERE, &symptom, NULL);
	pthread_mutex_unlock(&campaign->lock);
}

static bool has_ended(const struct run *run)
{
	return run->outcome == RUN_TRACED || run->outcome == RUN_CRASHED;
}

static void compare_next(struct job *job, const struct numbered_program *next)
{
	struct pair pair = pair_run(&job->repro, &next->program);
	const struct run *first = &pair.runs[SIDE_FIRST], *other = &pair.runs[SIDE_OTHER];

	if (has_ended(first) && has_ended(other)) {
		campaign_count_program(job->campaign, &job->campaign->programs, next);
		job->losses_in_a_row = 0;
	} else if (!interrupted()) {
		job_count_loss(job, next, &job->repro.error);
	}
	if (first->outcome == RUN_TRACED && other->outcome == RUN_TRACED)
		follow_traces(job, next, &pair);
	else if (first->outcome == RUN_CRASHED && other->outcome == RUN_CRASHED &&
		 strcmp(first->crash.title, other->crash.title) == 0)
		count_shared_crash(job, next, first);
	else
		for (enum side side = 0; side < SIDES; side++)
			if (pair.runs[side].outcome == RUN_CRASHED)
				follow_alone(job, next, side, &pair.runs[side], NULL);
	pair_free(&pair);
}

void job_compare(struct job *job)
{
	struct numbered_program next;

	while (!job_is_over(job) && take_program(job, &next)) {
		if (!lacks_feature(job, &next))
			compare_next(job, &next);
		program_free(&next.program);
		job_count_boots(job);
	}
}
