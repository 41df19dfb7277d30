/* Starts the jobs, watches over them, and sums up. */
#include "fuzzer/campaign/campaign.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/campaign/status.h"
#include "fuzzer/store/output.h"
#include "fuzzer/store/summary_checked.h"
#include "replay/reproduce/checked.h"

#define TICK (50 * MILLISECOND)
#define TERMINAL_STATUS_EVERY (250 * MILLISECOND)
#define PLAIN_STATUS_EVERY (30 * SECOND)
#define PAUSE (2 * SECOND) /* between two ticks */

enum {
	LARGE_BLOCK = 1 << 20
};

static void show(struct campaign *campaign, bool is_terminal, bool is_status_due)
{
	bool draws = is_terminal && terminal_is_ours(stdout);
	struct window window = draws ? terminal_window(stdout) : (struct window){ 0 };
	struct text status = { 0 };

	pthread_mutex_lock(&campaign->lock);

	struct text news = campaign->news;
	campaign->news = (struct text){ 0 };
	if (draws && (is_status_due || news.length))
		status_print_screen(campaign, window, &status);
	else if (!is_terminal && is_status_due && campaign->first_boot_ended)
		status_print_line(campaign, &news);
	pthread_mutex_unlock(&campaign->lock);

	/* Without the lock, since the output's reader may be slow. */
	if (draws && news.length)
		terminal_erase(stdout);
	fputs(text_string(&news), stdout);
	fflush(stdout);
	if (status.length)
		terminal_draw(stdout, status.data, window);
	text_free(&news);
	text_free(&status);
}

static void watch(struct campaign *campaign)
{
	bool is_terminal = terminal_redraws(stdout);
	uint64_t status_every = is_terminal ? TERMINAL_STATUS_EVERY : PLAIN_STATUS_EVERY;
	uint64_t last_status = clock_now();

	for (uint64_t last = last_status; campaign->running_jobs; clock_sleep(TICK)) {
		uint64_t now = clock_now();
		bool is_due = now - last_status >= status_every;

		campaign->pauses += now - last > PAUSE;
		last = now;
		last_status = is_due ? now : last_status;
		pthread_mutex_lock(&campaign->lock);

		struct totals moment = campaign_totals(campaign);
		history_offer(&campaign->history, &moment);
		pthread_mutex_unlock(&campaign->lock);
		show(campaign, is_terminal, is_due);
	}
	if (is_terminal && terminal_is_ours(stdout))
		terminal_erase(stdout);
}

static bool start_thread(struct campaign *campaign, pthread_t *thread, void *(*work)(void *))
{
	int cause = pthread_create(thread, NULL, work, campaign);
	struct error error;

	if (cause) {
		error_set(&error, STATUS_NO_TARGET, "cannot start %u jobs: %s", campaign->jobs,
			  strerror(cause));
		pthread_mutex_lock(&campaign->lock);
		campaign_fail(campaign, &error);
		pthread_mutex_unlock(&campaign->lock);
	}
	return !cause;
}

static void run_jobs(struct campaign *campaign)
{
	pthread_t *threads = allocate((campaign->jobs + 1) * sizeof(*threads));
	unsigned started = 0;

	/* Left to itself, malloc comes to keep the logs of guests that are long gone. */
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
	mallopt(M_TRIM_THRESHOLD, 4 * LARGE_BLOCK);
	campaign->running_jobs = campaign->jobs;
	while (started < campaign->jobs && start_thread(campaign, &threads[started], job_run))
		started++;
	campaign->running_jobs -= campaign->jobs - started;
	started += start_thread(campaign, &threads[started], campaign_keep_saving);
	watch(campaign);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static bool is_at_limit(const struct campaign *campaign)
{
	uint64_t time = campaign->options->time;

	return (time && campaign_fuzzing_time(campaign) >= time) ||
	       !numbers_are_left(&campaign->numbers) || campaign_is_satisfied(campaign);
}

static void introduce(const struct campaign *campaign)
{
	const struct options *options = campaign->options;
	struct text text = { 0 };

	text_add(&text, "%s", campaign->other_target ? "comparing" : "fuzzing");
	if (!campaign->given)
		text_add(&text, " with seed %" PRIu64, options->seed);
	if (options->shards)
		text_add(&text, " as shard %u of %u", options->shard, options->shards);
	if (campaign->hunted)
		text_add(&text, " until \"%s\"", campaign->hunted);
	text_add(&text, ", into %s\n", campaign->folder);
	if (campaign->is_resumed) {
		text_add(&text, "resuming after ");
		status_print_time(campaign->earlier.time, &text);
		text_add(&text,
			 "; programs: %" PRIu64 ", corpus: %zu, findings: %zu, pending: %zu\n",
			 campaign->programs, campaign->corpus.count,
			 ledger_count(&campaign->ledger, true), campaign->leftovers.count);
	}
	if (campaign->corpus_file.inherited.programs.count)
		text_add(&text, "running the last kernel's corpus of %zu on this one\n",
			 campaign->corpus_file.inherited.programs.count);
	fputs(text.data, stdout);
	fflush(stdout);
	text_free(&text);
}

static void work(struct campaign *campaign)
{
	struct error error;

	campaign->started = clock_now();
	campaign->resumes += campaign->is_resumed;
	introduce(campaign);
	if (campaign_can_resume(campaign) &&
	    !(campaign_rewrite_corpus(campaign) && campaign_save_state(campaign, false)))
		return;
	if (campaign_try_baseline(campaign, &error))
		run_jobs(campaign);
	else
		campaign_fail(campaign, &error);
}

/* So that the command can be mended and given again. */
static void remove_traces(struct campaign *campaign)
{
	static const char *const names[] = { CORPUS_FILE, "kernel", "baseline", STATE_FILE };

	scratch_close(&campaign->scratch);
	for_each_in_array(name, names) {
		char *path = format("%s/%s", campaign->folder, *name);
		bool is_file = ends_with(path, CORPUS_FILE) || ends_with(path, STATE_FILE);

		if (campaign_can_resume(campaign) && (is_file || is_kept_kernel(path)))
			folder_remove(path);
		free(path);
	}
	rmdir(campaign->folder); /* if it is empty */
}

static void save_all(struct campaign *campaign, bool has_run)
{
	scratch_release_reserve(&campaign->scratch);
	if (has_run && !campaign->cannot_write) {
		campaign_save_feedback(campaign);
		if (campaign_can_resume(campaign))
			campaign_rewrite_corpus(campaign);
	}
	campaign_save_state(campaign, !campaign->has_failed);
	campaign_save_summary(campaign, true);
	if (!campaign->options->out)
		output_mark_latest(campaign->folder);
}

static enum exit_status status_without_finding(const struct campaign *campaign)
{
	json_t *summary = summary_to_json(campaign, true);
	struct text why = { 0 };
	enum exit_status status = summary_has_checked(summary, &why)
					  ? STATUS_CLEAN
					  : report_nothing_checked(why.data);

	json_decref(summary);
	text_free(&why);
	return status;
}

static enum exit_status conclude(struct campaign *campaign)
{
	enum exit_status status = STATUS_CLEAN;
	bool has_run = campaign->first_boot_ended;

	if (campaign->started && !has_run && !campaign->has_failed)
		campaign->has_failed =
			!no_target(&campaign->error, "interrupted before a guest had booted");
	/* The clocks stop, so that the state and the summaries agree. */
	campaign->earlier = campaign_usage(campaign);
	campaign->first_boot_ended = campaign->started = 0;
	if (campaign_has_booted(campaign)) {
		save_all(campaign, has_run);
		summary_print(campaign, &campaign->news);
		if (campaign_can_resume(campaign) && !is_at_limit(campaign))
			text_add(&campaign->news,
				 "to resume   give the same command, with --out %s\n",
				 campaign->folder);
		summary_print_closing(campaign, &campaign->news);
		fputs(text_string(&campaign->news), stdout);
	} else if (!campaign->reach.marks.count && !campaign->leftovers.count &&
		   !campaign->ledger.entries.count) {
		remove_traces(campaign);
	}
	fflush(stdout);
	if (campaign->has_failed)
		status = error_report(&campaign->error);
	/* Earlier findings must not hide that this run could not be made. */
	if (campaign->cannot_write || (campaign->has_failed && !has_run))
		return status;
	if (ledger_count_labelled(&campaign->ledger, LABEL_NEW) || campaign_catch(campaign))
		return STATUS_FINDING;
	return status ?: status_without_finding(campaign);
}

void campaign_free(struct campaign *campaign)
{
	scratch_close(&campaign->scratch);
	session_delete(campaign->baseline.model);
	target_delete(campaign->baseline.target);
	json_decref(campaign->baseline.stored.summary);
	fixes_free(&campaign->baseline.fixes);
	expected_free(&campaign->expected);
	corpus_file_close(&campaign->corpus_file);
	ledger_free(&campaign->ledger);
	suppressions_free(&campaign->suppressions);
	corpus_free(&campaign->corpus);
	reach_free(&campaign->reach);
	numbers_free(&campaign->numbers);
	paths_free(&campaign->leftovers);
	text_free(&campaign->news);
	free(campaign->diff.explained.items);
	closing_free(&campaign->diff.shared);
	free(campaign->command);
	free(campaign->folder);
}

enum exit_status campaign_run(struct campaign *campaign)
{
	const struct options *options = campaign->options;
	unsigned guests = campaign->other_target ? SIDES : 1, cores = core_count();

	campaign->jobs = campaign->target->is_host ? 1 : options->jobs ?: MAX(cores / guests, 1);
	campaign->numbers.shard = options->shard;
	campaign->numbers.shards = options->shards;
	campaign->numbers.limit = options->programs;
	if (campaign->given) {
		campaign->jobs = MIN(campaign->jobs, (unsigned)options->operand_count);
		campaign->numbers.limit =
			MIN(options->programs ?: UINT64_MAX, (uint64_t)options->operand_count);
	}
	campaign->ledger.admits_all = campaign->given;
	campaign->ledger.hunted = campaign->hunted;
	interrupt_catch_broken_pipe();
	if (campaign_has_booted(campaign) && is_at_limit(campaign) && !campaign->leftovers.count &&
	    !campaign_has_questions(campaign))
		printf("the campaign in %s has finished%s\n", campaign->folder,
		       campaign_is_satisfied(campaign)
			       ? ""
			       : "; a larger --time or --programs extends it");
	else
		work(campaign);
	return conclude(campaign);
}
