/* What every job does. */
#include "fuzzer/campaign/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/schedule.h"
#include "generators/areas.h"
#include "replay/reproduce/checked.h"

enum {
	KEPT_CONSOLES = 100,
	KEPT_LOGS = 10,
	MAX_LOSSES_IN_A_ROW = 3,
	GUEST_LIFE = 600000, /* in operations: a crash's log must be short enough to run again */
};

/* How long after --time a failure may still be worked on. */
#define OVERTIME (30 * SECOND)
#define WAITING_STEP (50 * MILLISECOND)

bool job_is_over(const struct job *job)
{
	const struct campaign *campaign = job->campaign;

	return job->repro.has_failed || campaign->is_stopping || interrupted() ||
	       clock_now() >= campaign_end(campaign);
}

void job_choose_settings(const struct job *job, struct numbered_program *next)
{
	const struct campaign *campaign = job->campaign;
	const struct options *options = campaign->options;
	struct progress done = { campaign_fuzzing_time(campaign),
				 next->number / MAX(options->shards, 1U) };
	struct progress budget = { options->time, options->programs };

	next->program.is_untuned = target_is_untuned(
		campaign->target,
		campaign->given ? next->program.is_untuned : is_time_for_untuned(done, budget));
}

/* True if it used the guest. Frees the failure. */
static bool sort_out(struct job *job, struct failure *failure, const struct log *history,
		     uint64_t number)
{
	const struct symptom *symptom = &failure->symptom;

	if (symptom->bug == NONE || campaign_hunts(job->campaign, symptom))
		return triage(job->campaign, &job->repro, failure, history, number);
	pthread_mutex_lock(&job->campaign->lock);
	campaign_count_known(job->campaign, &failure->recording.program, symptom->bug,
			     symptom->oracle);
	pthread_mutex_unlock(&job->campaign->lock);
	failure_free(failure);
	return false;
}

static void sort_out_strays(struct job *job, uint64_t number)
{
	struct reproduction *repro = &job->repro;

	while (repro->strays.count) {
		struct failure stray = repro->strays.items[--repro->strays.count];

		sort_out(job, &stray, NULL, number);
	}
}

bool job_investigate(struct job *job, struct failure *failure, uint64_t number)
{
	/* A crash brings its own. Another failure is not worth the copy unless it is admitted. */
	bool needs_history = !failure->symptom.is_crash && !job->repro.other;
	bool used_guest = sort_out(
		job, failure, needs_history ? session_history(job->repro.session) : NULL, number);

	sort_out_strays(job, number);
	return used_guest;
}

static void keep_loss(struct campaign *campaign, const char *kind, uint64_t nth, struct text *text)
{
	char *shelf = format("%s/lost", campaign->folder);
	char *name = format("%s-%" PRIu64 ".txt", kind, nth);

	campaign_write(campaign, shelf, name, text, IN_DUE_COURSE);
	free(shelf);
	free(name);
}

static void keep_lost_console(void *context, const char *cause, const char *console,
			      const struct log *history)
{
	struct campaign *campaign = context;
	struct text text = { 0 };

	pthread_mutex_lock(&campaign->lock);

	uint64_t nth = ++campaign->lost_guests;
	pthread_mutex_unlock(&campaign->lock);
	if (nth <= KEPT_CONSOLES) {
		text_add(&text, "%s\nperfidy: lost the guest: %s\n", console, cause);
		keep_loss(campaign, "console", nth, &text);
	}
	if (nth <= KEPT_LOGS) {
		pthread_mutex_lock(&campaign->log_turn);
		log_print(history, &text);
		keep_loss(campaign, "log", nth, &text);
		pthread_mutex_unlock(&campaign->log_turn);
	}
}

void job_count_loss(struct job *job, const struct numbered_program *next, const struct error *error)
{
	struct campaign *campaign = job->campaign;

	pthread_mutex_lock(&campaign->lock);
	numbers_finish(&campaign->numbers, next->number);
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
	unsigned boots = session_boots(job->repro.session) +
			 (job->repro.other ? session_boots(job->repro.other) : 0);

	if (boots == job->boots_counted)
		return;
	pthread_mutex_lock(&job->campaign->lock);
	job->campaign->boots += boots - job->boots_counted;
	pthread_mutex_unlock(&job->campaign->lock);
	job->boots_counted = boots;
}

static void measure_hole(struct job *job)
{
	struct program program = hole_program(session_features(job->repro.session));
	struct error ignored; /* if no guest can be had, the first program will say so */
	struct run run = session_run(job->repro.session, &program, &ignored);

	if (run.outcome == RUN_TRACED) {
		struct hole hole = hole_measure(&program, &run.trace);

		pthread_mutex_lock(&job->campaign->lock);
		job->campaign->hole = hole;
		pthread_mutex_unlock(&job->campaign->lock);
	} else if (run.outcome == RUN_CRASHED) {
		struct failure failure = failure_of_crash(job->repro.session, &program, &run);

		job_investigate(job, &failure, 0);
	}
	run_free(&run);
	program_free(&program);
}

static void set_deadline(struct job *job)
{
	const struct options *options = job->campaign->options;

	if (options->time && !options->stop_on_finding)
		job->repro.deadline = campaign_end(job->campaign) + OVERTIME;
}

/* Outside --time, which could otherwise be spent before any program has run. */
static void sort_out_witnesses(struct job *job)
{
	uint64_t began = clock_now();

	for_each(failure, &job->witnesses) {
		sort_out(job, failure, NULL, PROGRAM_OF_PROFILE);
		sort_out_strays(job, PROGRAM_OF_PROFILE);
	}
	job->campaign->first_boot_ended += clock_now() - began;
}

/* It is done even if --time is up, and has all the time that it needs. */
static void take_up_earlier_work(struct job *job, bool is_first)
{
	struct campaign *campaign = job->campaign;
	struct reproduction *repro = &job->repro;
	uint64_t began = clock_now();

	repro->deadline = 0;
	/* Or a short --time could be spent on the baseline alone. */
	if (is_first) {
		campaign_ask_questions(campaign, repro->session);
		campaign->first_boot_ended += clock_now() - began;
		campaign->awaits_baseline = false;
	}
	while (campaign->awaits_baseline)
		clock_sleep(WAITING_STEP);
	while (!interrupted() && !repro->has_failed && !campaign->is_stopping &&
	       triage_leftover(campaign, repro))
		sort_out_strays(job, 0);
	sort_out_witnesses(job);
	set_deadline(job);
	pthread_mutex_lock(&campaign->lock);
	if (is_first && campaign_is_satisfied(campaign))
		campaign->is_stopping = true;
	pthread_mutex_unlock(&campaign->lock);
}

static void work(struct job *job)
{
	struct campaign *campaign = job->campaign;
	struct reproduction *repro = &job->repro;

	pthread_mutex_lock(&campaign->lock);

	bool is_first = !campaign->first_boot_ended, has_hole = campaign->hole.installs;
	if (is_first) {
		campaign->features = *session_features(repro->session);
		if (repro->other)
			campaign->diff.other_features = *session_features(repro->other);
		campaign->awaits_baseline = campaign->baseline.target != NULL;
		campaign->first_boot_ended = clock_now();
	}
	pthread_mutex_unlock(&campaign->lock);

	set_deadline(job);
	session_set_folder(repro->session, campaign->folder);
	session_listen_for_losses(repro->session, keep_lost_console, campaign);
	session_limit_history(repro->session, GUEST_LIFE);
	if (repro->other) {
		session_listen_for_losses(repro->other, keep_lost_console, campaign);
		session_limit_history(repro->other, GUEST_LIFE);
		take_up_earlier_work(job, is_first);
		job_compare(job);
	} else {
		if (is_first && !has_hole)
			measure_hole(job);
		take_up_earlier_work(job, is_first);
		job_fuzz(job);
	}
	job_count_boots(job);
}

/* Or the generators would fall back on other areas, and those would pass in their place. */
static bool can_check_areas(const struct options *options, const struct features *features,
			    struct error *error)
{
	struct text why = { 0 };
	uint64_t needs = 0;
	bool has_oracle = false;

	for (int oracle = 0; oracle < oracle_count(); oracle++) {
		if (areas_want(&options->areas, oracle_promise(oracle)->name)) {
			has_oracle |= oracle_applies(oracle, features);
			needs |= oracle_promise(oracle)->needs;
		}
	}
	if (!has_oracle)
		kernel_lacks(features, needs, &why);
	else if (options->areas.sources && !areas_offered_sources(&options->areas, features))
		text_add(&why, "this kernel offers no such event; see `perfidy probe`");

	bool can = !why.length || no_target(error, "nothing was checked: --only %.200s: %.1000s",
					    options->only, why.data);
	text_free(&why);
	return can;
}

void *job_run(void *campaign)
{
	struct job job = { .campaign = campaign };
	const struct target *other = job.campaign->other_target;
	struct reproduction *repro = &job.repro;

	job.number = ++job.campaign->numbered_jobs;
	repro->session = session_new(job.campaign->target, &repro->error);
	if (repro->session && other)
		repro->other = session_new(other, &repro->error);
	repro->has_failed = !repro->session || (other && !repro->other);
	for (enum side side = 0; side < SIDES && !repro->has_failed; side++) {
		struct session *session = reproduction_side(repro, side);

		if (session && offers(session_features(session), FEATURE_COUNTERS))
			repro->has_failed = !session_survey(session, NULL, NULL, &repro->error);
	}
	repro->has_failed = repro->has_failed || !campaign_profile(campaign, repro, &job.witnesses);
	for (enum side side = 0;
	     side < SIDES && !repro->has_failed && reproduction_side(repro, side); side++)
		repro->has_failed = !can_check_areas(
			job.campaign->options, session_features(reproduction_side(repro, side)),
			&repro->error);
	if (!repro->has_failed)
		work(&job);
	session_delete(repro->session);
	session_delete(repro->other);
	if (repro->has_failed && !interrupted()) {
		pthread_mutex_lock(&job.campaign->lock);
		campaign_fail(campaign, &repro->error);
		pthread_mutex_unlock(&job.campaign->lock);
	}
	failures_free(&job.witnesses);
	reproduction_free(repro);
	job.campaign->running_jobs--;
	return NULL;
}
