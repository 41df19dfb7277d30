/* What every job does, and the loop that generates, runs and judges programs. */
#include "fuzzer/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"

enum {
	PIPELINE = 3,	   /* the program that runs, and those that wait in the guest */
	KEPT_EXAMPLES = 5, /* of each way in which a program can fail to finish */
	KEPT_CONSOLES = 100,
	MAX_LOSSES_IN_A_ROW = 3,
	GUEST_LIFE = 250000, /* in operations: a crash's log must be short enough to run again */
};

/* How long after --time a failure may still be worked on. */
#define OVERTIME (30 * SECOND)

/* A ring. The guest has been handed the first `queued` of `count`. */
struct pipeline {
	struct numbered_program ahead[PIPELINE];
	size_t first, count, queued;
};

bool job_is_over(const struct job *job)
{
	const struct campaign *campaign = job->campaign;

	return job->lab.has_failed || campaign->is_stopping || interrupted() ||
	       clock_now() >= campaign_end(campaign);
}

static void fill_pipeline(struct job *job, struct pipeline *line)
{
	const struct options *options = job->campaign->options;

	while (line->count < PIPELINE) {
		uint64_t number = job->campaign->next_number++;

		if (options->programs && number >= options->programs)
			break;
		line->ahead[(line->first + line->count++) % PIPELINE] = (struct numbered_program){
			generate_towards(&job->campaign->leads, session_features(job->lab.session),
					 &options->areas, options->seed, number),
			number
		};
	}
	while (line->queued < line->count &&
	       session_queue(job->lab.session,
			     &line->ahead[(line->first + line->queued) % PIPELINE].program, (struct manner){ 0 }))
		line->queued++;
}

void campaign_keep(struct campaign *campaign, const char *shelf, const char *name,
		   struct text *text)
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
	campaign_keep(campaign, "known", quirk_specs[quirk].name, &text);
}

void campaign_count_ending(struct campaign *campaign, const struct features *features,
			   const struct numbered_program *next, const struct trace *trace)
{
	uint32_t ending = trace->header.ending;

	if (campaign->endings[ending]++ >= KEPT_EXAMPLES || ending == ENDING_COMPLETE)
		return;

	struct recording recording = { *features, next->program, *trace };
	char *name = format("%s-%" PRIu64, ending_names[ending], next->number);
	struct text text = { 0 };

	recording_print(&recording, &text);
	campaign_keep(campaign, "unfinished", name, &text);
	free(name);
}

/* True if it used the guest. Frees the sighting. */
static bool sort_out(struct job *job, struct sighting *sighting, uint64_t number)
{
	const struct symptom *symptom = &sighting->symptom;

	if (symptom->quirk == NONE || campaign_hunts(job->campaign, symptom))
		return triage(job->campaign, &job->lab, sighting, number);
	pthread_mutex_lock(&job->campaign->lock);
	count_known(job->campaign, &sighting->recording.program, symptom->quirk, symptom->oracle);
	pthread_mutex_unlock(&job->campaign->lock);
	sighting_free(sighting);
	return false;
}

bool job_investigate(struct job *job, struct sighting *sighting, uint64_t number)
{
	struct lab *lab = &job->lab;
	bool used_guest = sort_out(job, sighting, number);

	while (lab->strays.count) {
		struct sighting stray = lab->strays.items[--lab->strays.count];

		sort_out(job, &stray, number);
	}
	return used_guest;
}

/* True if it used the guest. */
static bool judge_trace(struct job *job, const struct numbered_program *next,
			const struct trace *trace)
{
	struct campaign *campaign = job->campaign;
	const struct features *features = session_features(job->lab.session);
	bool used_guest = false;
	struct verdict verdict = judge(features, &next->program, trace);
	const struct failure *failure = first_new_failure(&verdict);

	pthread_mutex_lock(&campaign->lock);
	tally_add(&campaign->tally, &verdict.tally);
	campaign_count_ending(campaign, features, next, trace);
	for_each(each, &verdict.failures)
		if (each->quirk != NONE)
			count_known(campaign, &next->program, each->quirk, each->oracle);
	pthread_mutex_unlock(&campaign->lock);

	if (failure) {
		struct sighting sighting =
			sighting_of_failure(features, &next->program, trace, failure);

		sighting.history = log_copy(session_history(job->lab.session));
		used_guest = job_investigate(job, &sighting, next->number);
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(job->lab.session);
	verdict_free(&verdict);
	return used_guest;
}

static void keep_lost_console(void *context, const char *cause, const char *console,
			      const struct log *history)
{
	struct campaign *campaign = context;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->lost_guests++ < KEPT_CONSOLES) {
		char *name = format("console-%" PRIu64, campaign->lost_guests);
		struct text text = { 0 };

		text_add(&text, "%s\nperfidy: lost the guest: %s\n", console, cause);
		campaign_keep(campaign, "lost", name, &text);
		free(name);
		name = format("log-%" PRIu64, campaign->lost_guests);
		log_print(history, &text);
		campaign_keep(campaign, "lost", name, &text);
		free(name);
	}
	pthread_mutex_unlock(&campaign->lock);
}

void job_count_loss(struct job *job, const struct numbered_program *next, const struct error *error)
{
	struct campaign *campaign = job->campaign;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->lost_programs++ < KEPT_EXAMPLES) {
		char *name = format("lost-%" PRIu64, next->number);
		struct text text = { 0 };

		program_print(&next->program, &text);
		campaign_keep(campaign, "unfinished", name, &text);
		free(name);
	}
	if (++job->losses_in_a_row == MAX_LOSSES_IN_A_ROW)
		campaign_fail(campaign, error);
	pthread_mutex_unlock(&campaign->lock);
}

void job_count_boots(struct job *job)
{
	unsigned boots = session_boots(job->lab.session) +
			 (job->lab.other ? session_boots(job->lab.other) : 0);

	job->campaign->boots += boots - job->boots_counted;
	job->boots_counted = boots;
}

static void drop_first(struct pipeline *line)
{
	program_free(&line->ahead[line->first].program);
	line->first = (line->first + 1) % PIPELINE;
	line->count--;
}

/* After a failure the queued programs stay in the pipeline, and are handed over again. */
static void run_next(struct job *job, struct pipeline *line)
{
	const struct numbered_program *next = &line->ahead[line->first];
	struct error error;
	struct run run = session_run(job->lab.session, &next->program, &error);

	line->queued -= line->queued > 0;
	if (run.outcome == RUN_TRACED || run.outcome == RUN_CRASHED) {
		job->campaign->programs++;
		job->losses_in_a_row = 0;
	}
	if (run.outcome == RUN_TRACED) {
		if (judge_trace(job, next, &run.trace))
			line->queued = 0;
	} else if (run.outcome == RUN_CRASHED) {
		struct sighting sighting =
			sighting_of_crash(job->lab.session, &next->program, &run);

		if (job_investigate(job, &sighting, next->number))
			line->queued = 0;
	} else if (run.outcome == RUN_OMITTED) {
		job->campaign->omitted_programs++;
	} else if (run.outcome == RUN_FAILED && !interrupted()) {
		job_count_loss(job, next, &error);
		session_flush(job->lab.session);
		line->queued = 0;
	}
	run_free(&run);
	drop_first(line);
	job_count_boots(job);
}

static void measure_hole(struct job *job)
{
	struct program program = hole_program(session_features(job->lab.session));
	struct error ignored; /* if no guest can be had, the first program will say so */
	struct run run = session_run(job->lab.session, &program, &ignored);

	if (run.outcome == RUN_TRACED) {
		struct hole hole = hole_measure(&program, &run.trace);

		pthread_mutex_lock(&job->campaign->lock);
		job->campaign->hole = hole;
		pthread_mutex_unlock(&job->campaign->lock);
	} else if (run.outcome == RUN_CRASHED) {
		struct sighting sighting = sighting_of_crash(job->lab.session, &program, &run);

		job_investigate(job, &sighting, 0);
	}
	run_free(&run);
	program_free(&program);
}

static void fuzz(struct job *job)
{
	struct pipeline line = { 0 };

	while (!job_is_over(job)) {
		fill_pipeline(job, &line);
		if (!line.count)
			break;
		run_next(job, &line);
	}
	while (line.count)
		drop_first(&line);
}

static void work(struct job *job)
{
	struct campaign *campaign = job->campaign;
	struct lab *lab = &job->lab;

	pthread_mutex_lock(&campaign->lock);

	bool is_first = !campaign->first_boot_ended;
	if (is_first) {
		campaign->features = *session_features(lab->session);
		if (lab->other)
			campaign->diff.other_features = *session_features(lab->other);
		campaign->first_boot_ended = clock_now();
	}
	pthread_mutex_unlock(&campaign->lock);

	if (campaign->options->time && !campaign->options->stop_on_finding)
		lab->deadline = campaign_end(campaign) + OVERTIME;
	session_set_folder(lab->session, campaign->folder);
	session_listen_for_losses(lab->session, keep_lost_console, campaign);
	session_limit_history(lab->session, GUEST_LIFE);
	if (lab->other) {
		session_listen_for_losses(lab->other, keep_lost_console, campaign);
		session_limit_history(lab->other, GUEST_LIFE);
		job_compare(job);
	} else {
		if (is_first)
			measure_hole(job);
		fuzz(job);
	}
	job_count_boots(job);
}

void *job_run(void *campaign)
{
	struct job job = { .campaign = campaign };
	const struct target *other = job.campaign->other_target;
	struct lab *lab = &job.lab;

	lab->session = session_new(job.campaign->target, &lab->error);
	if (lab->session && other)
		lab->other = session_new(other, &lab->error);
	lab->has_failed = !lab->session || (other && !lab->other);
	for (enum side side = 0; side < SIDES && !lab->has_failed; side++) {
		struct session *session = lab_side(lab, side);

		if (session && offers(session_features(session), FEATURE_COUNTERS))
			lab->has_failed = !session_survey(session, NULL, NULL, &lab->error);
	}
	if (!lab->has_failed)
		work(&job);
	session_delete(lab->session);
	session_delete(lab->other);
	if (lab->has_failed && !interrupted()) {
		pthread_mutex_lock(&job.campaign->lock);
		campaign_fail(campaign, &lab->error);
		pthread_mutex_unlock(&job.campaign->lock);
	}
	lab_free(lab);
	job.campaign->running_jobs--;
	return NULL;
}
