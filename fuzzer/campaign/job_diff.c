/* A job that runs each program on two kernels, and follows up what differs. */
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
		next->program =
			generate(session_features(lab_side(&job->lab, next->number % SIDES)),
				 &options->areas, options->seed, next->number);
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
	uint64_t lacking = program_needs(program) & ~(session_features(job->lab.session)->offered &
						      session_features(job->lab.other)->offered);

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

static void follow_difference(struct job *job, const struct numbered_program *next,
			      const struct pair *pair)
{
	struct sighting sighting = sighting_of_pair(&job->lab, &next->program, pair);

	if (pair_repeat(&job->lab, &sighting, QUICK_REPEATS).shown == QUICK_REPEATS) {
		job_investigate(job, &sighting, next->number);
		return;
	}

	char *comment =
		format("At r%u, once: %s; %" PRId64 " and %" PRId64, sighting.claim.op,
		       sighting.symptom.title, pair->contrast.seen, pair->contrast.other_seen);
	if (!interrupted())
		count_aside(job->campaign, &job->campaign->diff.unsteady, "unsteady", next,
			    comment);
	free(comment);
	sighting_free(&sighting);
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
	campaign_count_ending(campaign, session_features(lab_side(&job->lab, worse)), next,
			      &pair->runs[worse].trace);
	for (int topic = 0; topic < TOPICS; topic++)
		campaign->diff.compared[topic] += contrast->compared[topic];
	if (contrast->likeness == RUNS_DIFFER_BY_FEATURE)
		set_apart(campaign, contrast->feature, &next->program);
	pthread_mutex_unlock(&campaign->lock);
	if (contrast->likeness == RUNS_DIFFER)
		follow_difference(job, next, pair);
}

static void swap_sides(struct lab *lab)
{
	struct session *first = lab->session;

	lab->session = lab->other;
	lab->other = first;
}

/* It is a finding about that kernel alone, as in a campaign of one. */
static void follow_crash(struct job *job, const struct numbered_program *next, enum side side,
			 const struct run *run)
{
	if (side == SIDE_OTHER)
		swap_sides(&job->lab);

	struct sighting sighting = sighting_of_crash(job->lab.session, &next->program, run);
	job_investigate(job, &sighting, next->number);
	if (side == SIDE_OTHER)
		swap_sides(&job->lab);
}

static bool has_ended(const struct run *run)
{
	return run->outcome == RUN_TRACED || run->outcome == RUN_CRASHED;
}

static void compare_next(struct job *job, const struct numbered_program *next)
{
	struct pair pair = pair_run(&job->lab, &next->program);
	const struct run *first = &pair.runs[SIDE_FIRST], *other = &pair.runs[SIDE_OTHER];

	if (has_ended(first) && has_ended(other)) {
		campaign_count_program(job->campaign, &job->campaign->programs, next->number);
		job->losses_in_a_row = 0;
	} else if (!interrupted()) {
		job_count_loss(job, next, &job->lab.error);
	}
	if (first->outcome == RUN_TRACED && other->outcome == RUN_TRACED)
		follow_traces(job, next, &pair);
	else if (first->outcome == RUN_CRASHED && other->outcome == RUN_CRASHED &&
		 strcmp(first->crash.title, other->crash.title) == 0)
		count_aside(job->campaign, &job->campaign->diff.shared_crashes, "crash", next,
			    first->crash.title);
	else
		for (enum side side = 0; side < SIDES; side++)
			if (pair.runs[side].outcome == RUN_CRASHED)
				follow_crash(job, next, side, &pair.runs[side]);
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
