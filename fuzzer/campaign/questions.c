/* What a campaign asks of its kernels before it fuzzes. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/campaign.h"
#include "fuzzer/campaign/status.h"
#include "replay/finding/saved_report.h"

bool campaign_try_baseline(struct campaign *campaign, struct error *error)
{
	struct baseline *baseline = &campaign->baseline;
	struct error cause;
	struct profiling how = { .known = &campaign->expected,
				 .is_baseline = true,
				 .is_compared = true };

	baseline->features = baseline->stored.features;
	if (!baseline->target)
		return true;
	baseline->model = session_new(baseline->target, &cause);
	if (!baseline->model ||
	    (offers(session_features(baseline->model), FEATURE_COUNTERS) &&
	     !session_survey(baseline->model, NULL, NULL, &cause)) ||
	    !kernel_profile_complete(baseline->model, how, &cause)) {
		error_set(error, cause.status, "the baseline cannot be run: %.2000s",
			  cause.message);
		return false;
	}
	session_retire_guest(baseline->model);
	baseline->features = *session_features(baseline->model);
	return true;
}

static bool complete_profiles(struct campaign *campaign, struct reproduction *repro,
			      struct failures *failures)
{
	const struct features *baseline = &campaign->baseline.features;
	struct profiling how = { .known = &campaign->expected,
				 .is_baseline = true,
				 .is_compared = true };

	if (repro->other && !kernel_profile_complete(repro->other, how, &repro->error))
		return false;
	/* The other kernel of a diff is its baseline, unless the hardware differs too. */
	if (repro->other && strcmp(campaign->target->arch, campaign->other_target->arch) == 0)
		baseline = session_features(repro->other);
	how.baseline = baseline->release[0] ? baseline : NULL;
	how.is_baseline = false;
	how.is_compared = how.baseline || repro->other;
	how.findings = campaign->given ? NULL : failures;
	return kernel_profile_complete(repro->session, how, &repro->error);
}

bool campaign_profile(struct campaign *campaign, struct reproduction *repro,
		      struct failures *failures)
{
	pthread_mutex_lock(&campaign->profile_turn);

	bool is_first = !campaign->profiles[0].release[0];
	bool has_them = !is_first || complete_profiles(campaign, repro, failures);

	for (enum side side = 0; has_them && side < SIDES && reproduction_side(repro, side);
	     side++) {
		struct features *own = session_profile(reproduction_side(repro, side));

		if (is_first)
			campaign->profiles[side] = *own;
		*own = campaign->profiles[side];
	}
	pthread_mutex_unlock(&campaign->profile_turn);
	return has_them;
}

/* Odd, or 0 without a baseline and with no name accepted. */
static uint64_t hash_of_sought(const struct campaign *campaign)
{
	const struct expected *expected = &campaign->expected;
	uint64_t hash = 4 * expected->features + (campaign->baseline.identity[0] != 0);

	for_each(expectation, expected)
		if (expectation->folder && campaign->baseline.target)
			hash += hash_string(expectation->key);
	for_each_bug(bug)
		hash += expected->bugs.has[bug] ? hash_string(known_bugs[bug]->name) : 0;
	return hash ? hash / 2 | 1 : 0;
}

static bool is_unasked(const struct entry *entry)
{
	return entry->is_confirmed && !entry->is_expected && entry->answer.kind == ANSWER_UNASKED;
}

bool campaign_has_questions(const struct campaign *campaign)
{
	bool has = campaign->baseline.fixes_for != hash_of_sought(campaign);

	for_each(entry, &campaign->ledger.entries)
		has |= campaign->baseline.target && is_unasked(entry);
	return has;
}

void campaign_tell_of_baseline(const struct campaign *campaign, const struct answer *answer,
			       struct text *out)
{
	const struct baseline *baseline = &campaign->baseline;

	if (campaign->other_target) {
		kernel_describe(&campaign->diff.other_features, campaign->other_target, out);
	} else if (baseline->target) {
		kernel_describe(&baseline->features, baseline->target, out);
	} else {
		if (baseline->features.release[0])
			text_add(out, "only the profile of %s, which cannot be run",
				 baseline->features.release);
		return;
	}
	text_add(out, ", ");
	answer_print(answer, out);
}

/* A report that cannot be read is its owner's affair. */
static void update_report(struct campaign *campaign, const char *folder,
			  const struct answer *answer)
{
	char *path = format("%s/" REPORT_FILE, folder);
	struct text report = { 0 }, words = { 0 };
	struct error ignored;

	campaign_tell_of_baseline(campaign, answer, &words);
	if (file_read(path, LARGEST_REPORT, &report, &ignored) &&
	    finding_report_set_baseline(&report, words.data))
		campaign_write(campaign, folder, REPORT_FILE, &report, AT_ONCE);
	text_free(&report);
	text_free(&words);
	free(path);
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
	update_report(campaign, folder, &entry.answer);
	free(folder);
	pthread_mutex_lock(&campaign->lock);
}

/* Called with the lock held, likewise. */
static void seek_fixes(struct campaign *campaign, struct session *kernel)
{
	struct baseline *baseline = &campaign->baseline;
	struct fixes fixes = { 0 };

	pthread_mutex_unlock(&campaign->lock);

	bool is_whole = !baseline->target ||
			baseline_find_fixes(baseline->model, kernel, &campaign->expected, &fixes);
	pthread_mutex_lock(&campaign->lock);
	fixes_free(&baseline->fixes);
	baseline->fixes = fixes;
	baseline->fixes_for = is_whole ? hash_of_sought(campaign) : FOR_OTHER_KERNELS;
	if (!is_whole)
		text_add(&campaign->news,
			 "the search for fixes was cut short; resuming repeats it\n");
}

void campaign_ask_questions(struct campaign *campaign, struct session *kernel)
{
	struct baseline *baseline = &campaign->baseline;

	campaign->replaying_jobs++;
	pthread_mutex_lock(&campaign->lock);
	for (size_t i = 0; i < campaign->ledger.entries.count && !interrupted(); i++)
		if (baseline->target && is_unasked(&campaign->ledger.entries.items[i]))
			ask_about(campaign, i);
	if (baseline->fixes_for != hash_of_sought(campaign))
		seek_fixes(campaign, kernel);
	fixes_take_profile(&baseline->fixes, session_features(kernel));
	for_each(fix, &baseline->fixes)
		if (baseline->identity[0])
			text_add(&campaign->news, "fixed %s: %s\n", fix->name, fix->title);
	pthread_mutex_unlock(&campaign->lock);
	campaign->replaying_jobs--;
}
