/* Writes a campaign's files, from copies, so that no job waits for the disk. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "fuzzer/campaign/state.h"
#include "fuzzer/ledger/ledger_json.h"
#include "fuzzer/store/output.h"

#define TICK (50 * MILLISECOND)
#define STATE_EVERY (5 * SECOND)
#define FEEDBACK_EVERY (120 * SECOND)

static uint64_t cpu_time_of(const struct rusage *usage)
{
	return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND +
	       (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * MICROSECOND;
}

struct usage campaign_usage(const struct campaign *campaign)
{
	const struct usage *earlier = &campaign->earlier;
	struct rusage own, children;

	if (!campaign->started)
		return *earlier;
	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	return (struct usage){ campaign_age(campaign),
			       campaign_fuzzing_time(campaign),
			       campaign_job_time(campaign),
			       earlier->cpu_time + cpu_time_of(&own),
			       earlier->children_cpu_time + cpu_time_of(&children),
			       MAX(earlier->peak_kb, (uint64_t)own.ru_maxrss) };
}

struct totals campaign_totals(const struct campaign *campaign)
{
	struct totals moment = {
		.time = campaign_age(campaign),
		.of = { [TOTAL_PROGRAMS] = campaign->programs,
			[TOTAL_PERF_CALLS] = campaign->tally.perf_calls,
			[TOTAL_BLOCKS] = campaign->reach.blocks.count,
			[TOTAL_SITUATIONS] = campaign->reach.situations,
			[TOTAL_FINDINGS] = ledger_count(&campaign->ledger, true) },
	};

	for (int oracle = 0; oracle < oracle_count(); oracle++)
		moment.of[TOTAL_CLAIMS] += campaign->tally.claims[oracle];
	return moment;
}

char *entry_folder(const struct campaign *campaign, const struct entry *entry)
{
	return format("%s/%s/%s", campaign->folder, entry_shelf(entry), entry->name);
}

void campaign_fail_to_write(struct campaign *campaign, const struct error *error)
{
	struct error explained;

	error_set(
		&explained, STATUS_NO_TARGET, "%.1800s%s", error->message,
		campaign_can_resume(campaign)
			? "\nWhat was saved is intact. Once that is mended, the same command resumes."
			: "");
	/* A full disk may first have made something else fail. */
	if (!campaign->cannot_write)
		campaign->has_failed = false;
	campaign_fail(campaign, &explained);
	campaign->cannot_write = true;
}

static bool check_written(struct campaign *campaign, bool is_written, const struct error *error)
{
	if (!is_written) {
		pthread_mutex_lock(&campaign->lock);
		campaign_fail_to_write(campaign, error);
		pthread_mutex_unlock(&campaign->lock);
	}
	return is_written;
}

bool campaign_write(struct campaign *campaign, const char *folder, const char *name,
		    struct text *text, enum durability durability)
{
	struct error error;

	return check_written(
		campaign, scratch_write(&campaign->scratch, folder, name, text, durability, &error),
		&error);
}

void campaign_note_corpus_entry(void *context, const struct corpus_entry *entry,
				const struct marks *owned)
{
	struct campaign *campaign = context;
	struct error error;

	if (!corpus_file_add(&campaign->corpus_file, entry, owned, &error))
		campaign_fail_to_write(campaign, &error);
}

bool campaign_save_state(struct campaign *campaign, bool has_ended)
{
	struct text text = { 0 };
	struct error error;

	if (!campaign_can_resume(campaign))
		return true;
	pthread_mutex_lock(&campaign->lock);

	json_t *state = state_to_json(campaign, has_ended);
	pthread_mutex_unlock(&campaign->lock);
	field_print(state, false, &text);
	/* The state never counts a program whose gains a power cut could take back. */
	check_written(campaign, corpus_file_sync(&campaign->corpus_file, &error), &error);
	return campaign_write(campaign, campaign->folder, STATE_FILE, &text, AT_ONCE);
}

void campaign_save_entry(struct campaign *campaign, size_t index)
{
	struct text text = { 0 };

	pthread_mutex_lock(&campaign->lock);

	char *folder = entry_folder(campaign, &campaign->ledger.entries.items[index]);
	entry_print_file(&campaign->ledger.entries.items[index], &text);
	pthread_mutex_unlock(&campaign->lock);
	if (folder_exists(folder))
		campaign_write(campaign, folder, ENTRY_FILE, &text, AT_ONCE);
	text_free(&text);
	free(folder);
}

void campaign_save_summary(struct campaign *campaign, bool is_final)
{
	struct text text = { 0 };

	pthread_mutex_lock(&campaign->lock);
	field_print(summary_to_json(campaign, is_final), false, &text);
	pthread_mutex_unlock(&campaign->lock);
	campaign_write(campaign, campaign->folder, SUMMARY_FILE, &text, AT_ONCE);
}

bool campaign_rewrite_corpus(struct campaign *campaign)
{
	struct error error;

	return check_written(campaign,
			     corpus_file_rewrite(&campaign->corpus_file, &campaign->scratch,
						 &campaign->lock, &error),
			     &error);
}

void campaign_save_feedback(struct campaign *campaign)
{
	struct text text = { 0 };

	pthread_mutex_lock(&campaign->lock);

	struct corpus corpus = corpus_copy(&campaign->corpus);
	struct reach reach = reach_copy_lists(&campaign->reach);
	pthread_mutex_unlock(&campaign->lock);
	if (corpus.count) {
		corpus_print(&corpus, &text);
		campaign_write(campaign, campaign->folder, "corpus.txt", &text, IN_DUE_COURSE);
	}
	if (reach.blocks.count) {
		reach_print(&reach, &text);
		campaign_write(campaign, campaign->folder, "coverage.txt", &text, IN_DUE_COURSE);
	}
	corpus_free(&corpus);
	reach_free(&reach);
}

static void save_progress(struct campaign *campaign)
{
	campaign_save_state(campaign, false);
	campaign_save_summary(campaign, false);
	pthread_mutex_lock(&campaign->lock);

	bool is_bloated = corpus_file_is_bloated(&campaign->corpus_file);
	pthread_mutex_unlock(&campaign->lock);
	if (is_bloated)
		campaign_rewrite_corpus(campaign);
}

void *campaign_keep_saving(void *context)
{
	struct campaign *campaign = context;
	uint64_t last_state = 0, last_feedback = clock_now();

	for (; campaign->running_jobs; clock_sleep(TICK)) {
		if (!campaign->first_boot_ended || campaign->is_stopping)
			continue;
		if (!last_state && !campaign->options->out)
			output_mark_latest(campaign->folder);
		if (!last_state || clock_now() - last_state >= STATE_EVERY) {
			save_progress(campaign);
			last_state = clock_now();
		}
		if (clock_now() - last_feedback >= FEEDBACK_EVERY) {
			campaign_save_feedback(campaign);
			malloc_trim(0);
			last_feedback = clock_now();
		}
	}
	return NULL;
}
