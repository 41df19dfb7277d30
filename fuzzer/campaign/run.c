#include "fuzzer/campaign/run.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/prose.h"
#include "fuzzer/campaign/open.h"
#include "fuzzer/campaign/status.h"
#include "fuzzer/campaign/summary_text.h"
#include "fuzzer/campaign/worker.h"
#include "fuzzer/store/output.h"
#include "fuzzer/store/summary_checked.h"
#include "replay/reproduce/checked.h"

#define STEP (50 * MILLISECOND)
#define SCREEN_EVERY (250 * MILLISECOND)
#define LINE_EVERY (30 * SECOND)
#define STATE_EVERY (5 * SECOND)
#define EXPORT_EVERY (120 * SECOND)

enum {
	LARGE_BLOCK = 1 << 20
};

static bool is_due(uint64_t *last, uint64_t every)
{
	if (*last && clock_now() - *last < every)
		return false;
	return (*last = clock_now());
}

/* Names and titles may come from the files of an earlier run. */
static void show(const struct text *text)
{
	AUTO(text) visible = { 0 };

	prose_add_visible(&visible, text_string(text), text->length, UNICODE_LINES);
	fputs(text_string(&visible), stdout);
}

static void print_news(struct workspace *workspace, bool draws)
{
	AUTO(text) news = workspace_take_news(workspace);

	if (draws && news.length)
		terminal_erase(stdout);
	show(&news);
	fflush(stdout);
}

/* Even a summary that is not shown adds its moment to the history. */
static void show_status(const struct campaign *campaign, bool draws, bool wants_line)
{
	struct status status = { campaign_summary(campaign, false), &campaign->options,
				 budget_activity(campaign->budget),
				 budget_is_fuzzing(campaign->budget) };
	AUTO(text) text = { 0 };

	if (draws) {
		struct window window = terminal_window(stdout);

		status_print_screen(&status, window, &text);
		terminal_draw(stdout, text.data, window);
	} else if (wants_line && status.is_fuzzing) {
		status_print_line(&status, &text);
		workspace_say(campaign->workspace, "%s", text.data);
	}
	json_decref(status.summary);
}

static void watch(const struct crew *crew)
{
	bool is_terminal = terminal_redraws(stdout);

	for (uint64_t last_status = 0, last_line = clock_now(); crew->running; clock_sleep(STEP)) {
		bool draws = is_terminal && terminal_is_ours(stdout);

		budget_watch(crew->campaign->budget);
		if (!is_due(&last_status, draws ? SCREEN_EVERY : SECOND))
			continue;
		print_news(crew->campaign->workspace, draws);
		show_status(crew->campaign, draws, !is_terminal && is_due(&last_line, LINE_EVERY));
	}
	if (is_terminal && terminal_is_ours(stdout))
		terminal_erase(stdout);
}

static void save_summary(const struct campaign *campaign, bool is_final)
{
	const char *folder = workspace_folder(campaign->workspace);
	struct text text = { 0 };

	field_print(campaign_summary(campaign, is_final), false, &text);
	workspace_write(campaign->workspace, folder, SUMMARY_FILE, &text, AT_ONCE);
}

/* A thread of its own, so that neither a job nor the screen waits for the disk. */
static void *keep_saving(void *context)
{
	const struct crew *crew = context;
	const struct campaign *campaign = crew->campaign;

	for (uint64_t last_state = 0, last_export = clock_now(); crew->running; clock_sleep(STEP)) {
		if (!budget_is_fuzzing(campaign->budget) ||
		    workspace_has_failed(campaign->workspace, NULL))
			continue;
		if (!last_state && !campaign->options.out)
			output_mark_latest(workspace_folder(campaign->workspace));
		if (is_due(&last_state, STATE_EVERY)) {
			campaign_save_state(campaign, false);
			save_summary(campaign, false);
			if (feedback_is_bloated(campaign->feedback))
				feedback_rewrite(campaign->feedback);
		}
		if (is_due(&last_export, EXPORT_EVERY)) {
			feedback_export(campaign->feedback);
			malloc_trim(0);
		}
	}
	return NULL;
}

static bool start_thread(struct crew *crew, pthread_t *thread, void *(*work)(void *))
{
	int cause = pthread_create(thread, NULL, work, crew);
	struct error error;

	if (cause) {
		error_set(&error, STATUS_NO_TARGET, "cannot start %u jobs: %s",
			  crew->campaign->jobs, strerror(cause));
		workspace_fail(crew->campaign->workspace, &error);
	}
	return !cause;
}

static void run_jobs(struct crew *crew)
{
	unsigned jobs = crew->campaign->jobs, started = 0;
	pthread_t *threads = allocate((jobs + 1) * sizeof(*threads));

	/* Left to itself, malloc comes to keep the logs of guests that are long gone. */
	mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
	mallopt(M_TRIM_THRESHOLD, 4 * LARGE_BLOCK);
	crew->running = jobs;
	crew->awaits_baseline = guests_baseline(crew->campaign->guests) != NULL;
	while (started < jobs && start_thread(crew, &threads[started], worker_run))
		started++;
	crew->running -= jobs - started;
	started += start_thread(crew, &threads[started], keep_saving);
	watch(crew);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static bool is_at_limit(const struct campaign *campaign)
{
	uint64_t time = campaign->options.time;

	return (time && budget_usage(campaign->budget).fuzzing_time >= time) ||
	       !counts_have_numbers_left(campaign->counts) ||
	       findings_are_enough(campaign->findings);
}

static bool has_booted(const struct campaign *campaign)
{
	return guests_features(campaign->guests).release[0];
}

static bool has_finished(const struct campaign *campaign)
{
	return has_booted(campaign) && is_at_limit(campaign) &&
	       !workspace_count(campaign->workspace, PENDING_SHELF) &&
	       !guests_owe_fixes(campaign->guests) &&
	       !(campaign->kernels.baseline && findings_have_questions(campaign->findings));
}

static void introduce(const struct campaign *campaign)
{
	const struct options *options = &campaign->options;
	json_auto_t *summary = campaign_summary(campaign, false);

	printf("%s", campaign->kernels.other ? "comparing" : "fuzzing");
	if (!campaign->given)
		printf(" with seed %" PRIu64, options->seed);
	if (options->shards)
		printf(" as shard %u of %u", options->shard, options->shards);
	if (campaign->goal.hunted)
		printf(" until \"%s\"", campaign->goal.hunted);
	printf(", into %s\n", workspace_folder(campaign->workspace));
	if (campaign->is_resumed)
		printf("resuming after %s; programs: %" PRIu64 ", corpus: %" PRIu64
		       ", findings: %zu, pending: %zu\n",
		       status_clock(json_seconds_at(summary, "seconds")).text,
		       json_count_at(summary, "programs"),
		       json_count_at(summary, "feedback.corpus"),
		       json_array_size(json_at(summary, "findings")),
		       workspace_count(campaign->workspace, PENDING_SHELF));
	if (feedback_inherited(campaign->feedback))
		printf("running the last kernel's corpus of %zu on this one\n",
		       feedback_inherited(campaign->feedback));
	fflush(stdout);
}

static void work(struct crew *crew)
{
	const struct campaign *campaign = crew->campaign;
	struct error error;

	introduce(campaign);
	budget_start(campaign->budget);
	counts_add(campaign->counts, COUNTER_RESUMES, campaign->is_resumed);
	if (campaign_can_resume(campaign) &&
	    !(feedback_rewrite(campaign->feedback) && campaign_save_state(campaign, false)))
		return;
	if (guests_try_baseline(campaign->guests, &error)) {
		run_jobs(crew);
		error_set(&error, STATUS_NO_TARGET, "interrupted before a guest had booted");
	}
	if (!budget_is_fuzzing(campaign->budget))
		workspace_fail(campaign->workspace, &error);
}

/* If it holds nothing of worth, so that the command can be mended and given again. */
static void remove_traces(const struct campaign *campaign, const json_t *summary)
{
	static const char *const names[] = { CORPUS_FILE, "kernel", "baseline", STATE_FILE };
	const char *folder = workspace_folder(campaign->workspace);

	if (json_total(json_at(summary, "feedback")) ||
	    json_array_size(json_at(summary, "findings")) ||
	    json_array_size(json_at(summary, "unconfirmed")) ||
	    workspace_count(campaign->workspace, PENDING_SHELF))
		return;
	scratch_close(workspace_scratch(campaign->workspace));
	for_each_in_array(name, names) {
		AUTO_FREE char *path = format("%s/%s", folder, *name);
		bool is_file = ends_with(path, CORPUS_FILE) || ends_with(path, STATE_FILE);

		if (campaign_can_resume(campaign) && (is_file || is_kept_kernel(path)))
			folder_remove(path);
	}
	rmdir(folder); /* if it is empty */
}

static void save_all(const struct campaign *campaign, bool has_run)
{
	scratch_release_reserve(workspace_scratch(campaign->workspace));
	if (has_run && campaign_can_resume(campaign) &&
	    !workspace_cannot_write(campaign->workspace)) {
		feedback_export(campaign->feedback);
		feedback_rewrite(campaign->feedback);
	}
	campaign_save_state(campaign, !workspace_has_failed(campaign->workspace, NULL));
	save_summary(campaign, true);
	if (!campaign->options.out)
		output_mark_latest(workspace_folder(campaign->workspace));
}

static void sum_up(const struct campaign *campaign, const json_t *summary)
{
	struct features features = guests_features(campaign->guests);
	AUTO(text) text = workspace_take_news(campaign->workspace);

	if (campaign->is_a_part) {
		show(&text);
		return;
	}
	summary_print(summary, &campaign->options, campaign->workspace, &text);
	if (campaign->focus)
		focus_sum_up(campaign->focus, &text);
	if (campaign_can_resume(campaign) && !is_at_limit(campaign))
		text_add(&text, "to resume   give the same command, with --out %s\n",
			 workspace_folder(campaign->workspace));
	summary_print_closing(summary, &features, counts_shared(campaign->counts), &text);
	show(&text);
}

static enum exit_status status_of(const struct campaign *campaign, const json_t *summary,
				  bool has_run)
{
	struct error error;
	enum exit_status status = workspace_has_failed(campaign->workspace, &error)
					  ? error_report(&error)
					  : STATUS_CLEAN;
	AUTO(text) why = { 0 };

	/* Earlier findings must not hide that this run could not be made. */
	if (workspace_cannot_write(campaign->workspace) || (status && !has_run))
		return status;
	if (summary_count_labelled(summary, "new") || *json_string_at(summary, "until_found"))
		return STATUS_FINDING;
	if (!status && !summary_has_checked(summary, &why))
		return report_nothing_checked(why.data);
	return status;
}

enum exit_status campaign_run(struct campaign *campaign)
{
	struct crew crew = { .campaign = campaign };
	struct error error;

	if (!campaign_open(campaign, &error))
		return error_report(&error);
	interrupt_catch_broken_pipe();
	if (has_finished(campaign))
		printf("the campaign in %s has finished%s\n", workspace_folder(campaign->workspace),
		       findings_are_enough(campaign->findings)
			       ? ""
			       : "; a larger --time or --programs extends it");
	else
		work(&crew);

	bool has_run = budget_is_fuzzing(campaign->budget);
	budget_stop(campaign->budget);
	if (has_booted(campaign))
		save_all(campaign, has_run);

	json_auto_t *summary = campaign_summary(campaign, true);
	if (has_booted(campaign))
		sum_up(campaign, summary);
	else
		remove_traces(campaign, summary);
	fflush(stdout);
	return status_of(campaign, summary, has_run);
}
