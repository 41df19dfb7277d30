/* What a campaign asks of its baseline before it fuzzes. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/campaign.h"
#include "fuzzer/campaign/status.h"

bool campaign_try_baseline(struct campaign *campaign, struct error *error)
{
	struct baseline *baseline = &campaign->baseline;
	struct error cause;

	if (!baseline->target)
		return true;
	baseline->model = session_new(baseline->target, &cause);
	if (!baseline->model || (offers(session_features(baseline->model), FEATURE_COUNTERS) &&
				 !session_survey(baseline->model, NULL, NULL, &cause))) {
		error_set(error, cause.status, "the baseline cannot be run: %.2000s",
			  cause.message);
		return false;
	}
	session_retire_guest(baseline->model);
	baseline->features = *session_features(baseline->model);
	return true;
}

/* Never 0. */
static uint64_t hash_of_sought(const struct campaign *campaign)
{
	uint64_t hash = 0;

	for_each(expectation, &campaign->expected)
		hash += expectation->folder ? hash_string(expectation->key) : 0;
	return hash / 2 | 1;
}

static bool is_unasked(const struct entry *entry)
{
	return entry->is_confirmed && !entry->is_expected && entry->answer.kind == ANSWER_UNASKED;
}

bool campaign_has_questions(const struct campaign *campaign)
{
	bool has = campaign->baseline.fixes_for != hash_of_sought(campaign);

	for_each(entry, &campaign->ledger.entries)
		has |= is_unasked(entry);
	return has && campaign->baseline.target;
}

/* Called with the lock held, which it gives up meanwhile. */
static void ask_about(struct campaign *campaign, size_t index)
{
	struct entry entry = campaign->ledger.entries.items[index];
	char *folder = entry_folder(campaign, &entry);

	pthread_mutex_unlock(&campaign->lock);
	entry.answer =
		baseline_ask_folder(campaign->baseline.model, folder, &entry.symptom, entry.rate);
	if (entry.answer.kind == ANSWER_SHOWS)
		campaign_promote_variants(campaign, index);
	pthread_mutex_lock(&campaign->lock);
	campaign->ledger.entries.items[index].answer = entry.answer;
	status_announce(campaign, &entry);
	pthread_mutex_unlock(&campaign->lock);
	campaign_save_entry(campaign, index);
	free(folder);
	pthread_mutex_lock(&campaign->lock);
}

void campaign_ask_questions(struct campaign *campaign, struct session *kernel)
{
	struct baseline *baseline = &campaign->baseline;
	struct fixes fixes = { 0 };

	if (!baseline->target)
		return;
	campaign->replaying_jobs++;
	pthread_mutex_lock(&campaign->lock);
	for (size_t i = 0; i < campaign->ledger.entries.count && !interrupted(); i++)
		if (is_unasked(&campaign->ledger.entries.items[i]))
			ask_about(campaign, i);

	bool seeks_fixes = baseline->fixes_for != hash_of_sought(campaign);
	pthread_mutex_unlock(&campaign->lock);
	if (seeks_fixes &&
	    baseline_find_fixes(baseline->model, kernel, &campaign->expected, &fixes)) {
		pthread_mutex_lock(&campaign->lock);
		fixes_free(&baseline->fixes);
		baseline->fixes = fixes;
		baseline->fixes_for = hash_of_sought(campaign);
		for_each(fix, &fixes)
			text_add(&campaign->news, "fixed %s: %s\n", fix->name, fix->title);
		pthread_mutex_unlock(&campaign->lock);
	} else if (seeks_fixes) {
		fixes_free(&fixes);
		pthread_mutex_lock(&campaign->lock);
		text_add(&campaign->news,
			 "the search for fixes was cut short; resuming repeats it\n");
		pthread_mutex_unlock(&campaign->lock);
	}
	campaign->replaying_jobs--;
}
