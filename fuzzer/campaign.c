/* Starts the jobs, watches over them, and sums up. */
#include "fuzzer/campaign.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/output.h"
#include "fuzzer/terminal.h"

#define TICK (50 * MILLISECOND)
#define TERMINAL_STATUS_EVERY (250 * MILLISECOND)
#define PLAIN_STATUS_EVERY (30 * SECOND)
#define SUMMARY_EVERY (5 * SECOND)
#define FEEDBACK_EVERY (120 * SECOND)

static void save_summary(struct campaign *campaign, bool is_final)
{
	struct error error;

	if (!summary_save(campaign, is_final, &error))
		campaign_fail(campaign, &error);
	else if (is_final && !campaign->options->out)
		output_mark_latest(campaign->folder);
}

static void save_feedback(struct campaign *campaign)
{
	struct text text = { 0 };
	struct error error;
	bool is_saved = true;

	if (campaign->corpus.count) {
		corpus_print(&campaign->corpus, &text);
		is_saved = save_text(campaign->folder, "corpus.txt", &text, &error);
	}
	if (is_saved && campaign->reach.blocks.count) {
		reach_print(&campaign->reach, &text);
		is_saved = save_text(campaign->folder, "coverage.txt", &text, &error);
	}
	if (!is_saved)
		campaign_fail(campaign, &error);
}

static void watch(struct campaign *campaign)
{
	bool is_terminal = terminal_redraws(stdout);
	uint64_t status_every = is_terminal ? TERMINAL_STATUS_EVERY : PLAIN_STATUS_EVERY;
	uint64_t last_status = clock_now(), last_summary = 0, last_feedback = last_status;

	for (; campaign->running_jobs; clock_sleep(TICK)) {
		uint64_t now = clock_now();

		pthread_mutex_lock(&campaign->lock);
		if (now - last_status >= status_every) {
			status_show(campaign, is_terminal);
			last_status = now;
		}
		if (campaign->first_boot_ended &&
		    (!last_summary || now - last_summary >= SUMMARY_EVERY)) {
			if (!last_summary && !campaign->options->out)
				output_mark_latest(campaign->folder);
			save_summary(campaign, false);
			last_summary = now;
		}
		if (now - last_feedback >= FEEDBACK_EVERY) {
			save_feedback(campaign);
			last_feedback = now;
		}
		pthread_mutex_unlock(&campaign->lock);
	}
}

static void run_jobs(struct campaign *campaign)
{
	pthread_t *threads = allocate(campaign->jobs * sizeof(*threads));
	unsigned started = 0;

	for (; started < campaign->jobs; started++) {
		campaign->running_jobs++;

		int cause = pthread_create(&threads[started], NULL, job_run, campaign);
		if (cause) {
			struct error error;

			error_set(&error, STATUS_NO_TARGET, "cannot start job %u: %s", started + 1,
				  strerror(cause));
			campaign->running_jobs--;
			pthread_mutex_lock(&campaign->lock);
			campaign_fail(campaign, &error);
			pthread_mutex_unlock(&campaign->lock);
			break;
		}
	}
	watch(campaign);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static enum exit_status conclude(struct campaign *campaign)
{
	struct text text = { 0 };
	enum exit_status status = STATUS_CLEAN;

	status_clear(campaign);
	if (campaign->first_boot_ended) {
		save_feedback(campaign);
		save_summary(campaign, true);
		summary_print(campaign, &text);
		fputs(text_string(&text), stdout);
		text_free(&text);
	} else {
		rmdir(campaign->folder); /* if it is empty */
		if (!campaign->has_failed)
			campaign->has_failed = !no_target(&campaign->error,
							  "interrupted before a guest had booted");
	}
	fflush(stdout);
	if (campaign->has_failed)
		status = error_report(&campaign->error);
	return ledger_count(&campaign->ledger, true) ? STATUS_FINDING : status;
}

enum exit_status campaign_run(struct campaign *campaign)
{
	const struct options *options = campaign->options;
	unsigned guests = campaign->other_target ? SIDES : 1, cores = core_count();

	campaign->jobs = campaign->target->is_host ? 1 : options->jobs ?: MAX(cores / guests, 1);
	if (campaign->given)
		campaign->jobs = MIN(campaign->jobs, (unsigned)options->operand_count);
	campaign->started = clock_now();
	campaign->ledger.admits_all = campaign->given;
	campaign->ledger.hunted = campaign->hunted;
	pthread_mutex_init(&campaign->triage_turn, NULL);
	pthread_mutex_init(&campaign->lock, NULL);
	campaign->folder = output_create(options->out, &campaign->error);
	if (!campaign->folder)
		return error_report(&campaign->error);
	interrupt_catch_broken_pipe();
	printf("%s", campaign->other_target ? "comparing" : "fuzzing");
	if (!campaign->given)
		printf(" with seed %" PRIu64, options->seed);
	if (campaign->hunted)
		printf(" until \"%s\"", campaign->hunted);
	printf(", into %s\n", campaign->folder);
	fflush(stdout);
	run_jobs(campaign);

	enum exit_status status = conclude(campaign);
	ledger_free(&campaign->ledger);
	corpus_free(&campaign->corpus);
	reach_free(&campaign->reach);
	free(campaign->diff.explained.items);
	free(campaign->folder);
	return status;
}
