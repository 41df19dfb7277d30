/* One job of a campaign: a thread and its guest, which generate, run and judge programs. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "fuzzer/campaign.h"

enum {
	PIPELINE = 3,	   /* the program that runs, and those that wait in the guest */
	KEPT_EXAMPLES = 5, /* of each way in which a program can fail to finish */
	KEPT_CONSOLES = 100,
	MAX_LOSSES_IN_A_ROW = 3,
};

/* How long after --time a failure may still be worked on. */
#define OVERTIME (30 * SECOND)

struct numbered_program {
	struct program program;
	uint64_t number;
};

struct job {
	struct campaign *campaign;
	struct lab lab;
	struct features features;
	/* A ring. The guest has been handed the first `queued` of `count`. */
	struct numbered_program ahead[PIPELINE];
	size_t first, count, queued;
	unsigned boots_counted, losses_in_a_row;
};

static bool is_over(const struct campaign *campaign)
{
	return campaign->is_stopping || interrupted() || clock_now() >= campaign_end(campaign);
}

static void fill_pipeline(struct job *job)
{
	const struct options *options = job->campaign->options;

	while (job->count < PIPELINE) {
		uint64_t number = job->campaign->next_number++;

		if (options->programs && number >= options->programs)
			break;
		job->ahead[(job->first + job->count++) % PIPELINE] = (struct numbered_program){
			generate(&job->features, &options->areas, options->seed, number), number
		};
	}
	while (job->queued < job->count &&
	       session_queue(job->lab.session,
			     &job->ahead[(job->first + job->queued) % PIPELINE].program))
		job->queued++;
}

/* With the lock held. Empties the text. */
static void keep(struct campaign *campaign, const char *shelf, const char *name, struct text *text)
{
	char *folder = format("%s/%s", campaign->folder, shelf), *file = format("%s.txt", name);
	struct error error;

	if (!save_text(folder, file, text, &error))
		campaign_fail(campaign, &error);
	free(folder);
	free(file);
}

/* With the lock held. */
static void count_known(struct campaign *campaign, const struct program *program, int quirk,
			int oracle)
{
	struct known *known = &campaign->known[quirk];
	struct program labelled = *program;
	struct text text = { 0 };

	if (known->programs++ && known->shortest <= program->count)
		return;
	known->shortest = program->count;
	snprintf(labelled.check, sizeof(labelled.check), "%s", oracle_promise(oracle)->name);
	program_print(&labelled, &text);
	keep(campaign, "known", quirk_specs[quirk].name, &text);
}

static void count_ending(struct job *job, const struct numbered_program *next,
			 const struct trace *trace)
{
	uint32_t ending = trace->header.ending;

	if (job->campaign->endings[ending]++ >= KEPT_EXAMPLES || ending == ENDING_COMPLETE)
		return;

	struct recording recording = { job->features, next->program, *trace };
	char *name = format("%s-%" PRIu64, ending_names[ending], next->number);
	struct text text = { 0 };

	recording_print(&recording, &text);
	keep(job->campaign, "unfinished", name, &text);
	free(name);
}

/* True if it used the guest. Frees the sighting. */
static bool sort_out(struct job *job, struct sighting *sighting, uint64_t number)
{
	const struct symptom *symptom = &sighting->symptom;

	if (symptom->quirk == NONE)
		return triage(job->campaign, &job->lab, sighting, number);
	pthread_mutex_lock(&job->campaign->lock);
	count_known(job->campaign, &sighting->recording.program, symptom->quirk, symptom->oracle);
	pthread_mutex_unlock(&job->campaign->lock);
	sighting_free(sighting);
	return false;
}

/* The queued programs stay in the pipeline, and are handed over again afterwards. */
static void investigate(struct job *job, struct sighting *sighting, uint64_t number)
{
	struct lab *lab = &job->lab;

	if (sort_out(job, sighting, number))
		job->queued = 0;
	while (lab->strays.count) {
		struct sighting stray = lab->strays.items[--lab->strays.count];

		sort_out(job, &stray, number);
	}
}

static void judge_trace(struct job *job, const struct numbered_program *next,
			const struct trace *trace)
{
	struct campaign *campaign = job->campaign;
	struct verdict verdict = judge(&job->features, &next->program, trace);
	const struct failure *failure = first_new_failure(&verdict);

	pthread_mutex_lock(&campaign->lock);
	tally_add(&campaign->tally, &verdict.tally);
	count_ending(job, next, trace);
	for_each(each, &verdict.failures)
		if (each->quirk != NONE)
			count_known(campaign, &next->program, each->quirk, each->oracle);
	pthread_mutex_unlock(&campaign->lock);

	if (failure) {
		struct sighting sighting =
			sighting_of_failure(&job->features, &next->program, trace, failure);

		investigate(job, &sighting, next->number);
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(job->lab.session);
	verdict_free(&verdict);
}

static void keep_lost_console(void *context, const char *cause, const char *console)
{
	struct campaign *campaign = context;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->lost_guests++ < KEPT_CONSOLES) {
		char *name = format("console-%" PRIu64, campaign->lost_guests);
		struct text text = { 0 };

		text_add(&text, "%s\nperfidy: lost the guest: %s\n", console, cause);
		keep(campaign, "lost", name, &text);
		free(name);
	}
	pthread_mutex_unlock(&campaign->lock);
}

/* Every guest that was given the program was lost, or none would boot. */
static void count_loss(struct job *job, const struct numbered_program *next,
		       const struct error *error)
{
	struct campaign *campaign = job->campaign;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->lost_programs++ < KEPT_EXAMPLES) {
		char *name = format("lost-%" PRIu64, next->number);
		struct text text = { 0 };

		program_print(&next->program, &text);
		keep(campaign, "unfinished", name, &text);
		free(name);
	}
	if (++job->losses_in_a_row == MAX_LOSSES_IN_A_ROW)
		campaign_fail(campaign, error);
	pthread_mutex_unlock(&campaign->lock);
}

static void count_boots(struct job *job)
{
	unsigned boots = session_boots(job->lab.session);

	job->campaign->boots += boots - job->boots_counted;
	job->boots_counted = boots;
}

static void drop_first(struct job *job)
{
	program_free(&job->ahead[job->first].program);
	job->first = (job->first + 1) % PIPELINE;
	job->count--;
}

static void run_next(struct job *job)
{
	const struct numbered_program *next = &job->ahead[job->first];
	struct error error;
	struct run run = session_run(job->lab.session, &next->program, &error);

	job->queued -= job->queued > 0;
	if (run.outcome == RUN_TRACED || run.outcome == RUN_CRASHED) {
		job->campaign->programs++;
		job->losses_in_a_row = 0;
	}
	if (run.outcome == RUN_TRACED) {
		judge_trace(job, next, &run.trace);
	} else if (run.outcome == RUN_CRASHED) {
		struct sighting sighting = sighting_of_crash(&job->features, &next->program, &run);

		investigate(job, &sighting, next->number);
	} else if (run.outcome == RUN_FAILED && !interrupted()) {
		count_loss(job, next, &error);
		session_flush(job->lab.session);
		job->queued = 0;
	}
	run_free(&run);
	drop_first(job);
	count_boots(job);
}

static void measure_hole(struct job *job)
{
	struct program program = hole_program(&job->features);
	struct error ignored; /* if no guest can be had, the first program will say so */
	struct run run = session_run(job->lab.session, &program, &ignored);

	if (run.outcome == RUN_TRACED) {
		struct hole hole = hole_measure(&program, &run.trace);

		pthread_mutex_lock(&job->campaign->lock);
		job->campaign->hole = hole;
		pthread_mutex_unlock(&job->campaign->lock);
	} else if (run.outcome == RUN_CRASHED) {
		struct sighting sighting = sighting_of_crash(&job->features, &program, &run);

		investigate(job, &sighting, 0);
	}
	run_free(&run);
	program_free(&program);
}

static void fuzz(struct job *job)
{
	struct campaign *campaign = job->campaign;

	job->features = *session_features(job->lab.session);
	pthread_mutex_lock(&campaign->lock);

	bool is_first = !campaign->first_boot_ended;
	if (is_first) {
		campaign->features = job->features;
		campaign->first_boot_ended = clock_now();
	}
	pthread_mutex_unlock(&campaign->lock);

	if (campaign->options->time && !campaign->options->stop_on_finding)
		job->lab.deadline = campaign_end(campaign) + OVERTIME;
	session_listen_for_losses(job->lab.session, keep_lost_console, campaign);
	if (is_first)
		measure_hole(job);
	while (!is_over(campaign) && !job->lab.has_failed) {
		fill_pipeline(job);
		if (!job->count)
			break;
		run_next(job);
	}
	count_boots(job);
}

void *job_run(void *campaign)
{
	struct job job = { .campaign = campaign };
	struct lab *lab = &job.lab;

	lab->session = session_new(job.campaign->target, &lab->error);
	if (lab->session) {
		fuzz(&job);
		session_delete(lab->session);
	}
	if ((!lab->session || lab->has_failed) && !interrupted()) {
		pthread_mutex_lock(&job.campaign->lock);
		campaign_fail(campaign, &lab->error);
		pthread_mutex_unlock(&job.campaign->lock);
	}
	while (job.count)
		drop_first(&job);
	lab_free(lab);
	job.campaign->running_jobs--;
	return NULL;
}
