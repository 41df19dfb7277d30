/* Enters a failure that has been worked on in the ledger, and puts its folder in place. */
#include <stdlib.h>

#include "fuzzer/campaign/status.h"
#include "fuzzer/campaign/triage.h"
#include "fuzzer/ledger/ledger_json.h"
#include "replay/finding/privacy.h"

enum {
	FOLDERS_WITH_LOGS = 30, /* later ones keep a log only if the failure needs it */
};

bool work_is_duplicate(const struct work *work)
{
	struct campaign *campaign = work->campaign;

	pthread_mutex_lock(&campaign->lock);

	bool known = ledger_knows(&campaign->ledger, &work->finding.best.symptom,
				  work->finding.is_confirmed);
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

static struct answer ask_baseline(const struct work *work)
{
	const struct finding *finding = &work->finding;
	struct log alone = { 0 };

	/* It has run on both all along. */
	if (symptom_is_difference(&finding->best.symptom))
		return (struct answer){ .kind = ANSWER_PASSES, .rate = { 0, finding->rate.runs } };
	log_add_program(&alone, &finding->best.recording.program);
	work->campaign->replaying_jobs++;

	struct answer answer = baseline_ask(work->repro->other ?: work->campaign->baseline.model,
					    finding->needs_culprits ? &finding->culprits : &alone,
					    &finding->best.symptom, finding->rate);
	work->campaign->replaying_jobs--;
	log_free(&alone);
	return answer;
}

static struct entry describe(const struct work *work)
{
	const struct campaign *campaign = work->campaign;
	const struct finding *finding = &work->finding;
	struct entry entry = {
		.name = symptom_name(&finding->best.symptom),
		.symptom = finding->best.symptom,
		.is_confirmed = finding->is_confirmed,
		.is_minimized = finding->shrinking == SHRINKING_DONE,
		.is_private = finding_is_private(finding),
		.is_expected = expected_has(&campaign->expected, &finding->best.symptom),
		.is_untuned = finding->best.recording.program.is_untuned,
		.is_of_other = work->repro->is_turned,
		.seen_after = work->seen_at.time,
		.programs_until_seen = work->seen_at.programs,
		.operations = finding->best.recording.program.count,
		.original_operations = finding_original_size(finding),
		.rate = finding->rate,
		.reproducer_rate = finding->reproducer_rate,
	};

	if ((campaign->baseline.model || work->repro->other) && entry.is_confirmed &&
	    !entry.is_expected)
		entry.answer = ask_baseline(work);
	entry.saved_after = campaign_age(campaign);
	return entry;
}

static void tell_of_baseline(const struct campaign *campaign, const struct entry *entry,
			     struct finding *finding)
{
	finding->is_fixed = entry->is_confirmed && entry_label(entry) == LABEL_FIXED;
	if (entry->is_of_other) {
		text_add(&finding->baseline, "the kernel under test, ");
		kernel_describe(&campaign->features, campaign->target, &finding->baseline);
		text_add(&finding->baseline, ", ");
		answer_print(&entry->answer, &finding->baseline);
	} else {
		campaign_tell_of_baseline(campaign, &entry->answer, &finding->baseline);
	}
}

static char *stage(struct work *work, const struct entry *entry)
{
	struct campaign *campaign = work->campaign;
	struct finding *finding = &work->finding;
	struct text text = { 0 };

	pthread_mutex_lock(&campaign->lock);

	bool has_room = campaign->ledger.entries.count < FOLDERS_WITH_LOGS;
	pthread_mutex_unlock(&campaign->lock);
	if (!has_room || (finding->is_confirmed && !finding->best.symptom.is_crash &&
			  !finding->culprits.programs.count))
		log_free(&finding->original.history);
	tell_of_baseline(campaign, entry, finding);
	entry_print_file(entry, &text);
	return finding_stage(campaign, finding, session_target(work->repro->session), ENTRY_FILE,
			     &text);
}

void work_put_off(const struct work *work)
{
	pthread_mutex_lock(&work->campaign->lock);
	ledger_put_off(&work->campaign->ledger, &work->finding.original.symptom,
		       clock_now() - work->began);
	if (!work->pending && work->seen_at.number != PROGRAM_OF_PROFILE)
		numbers_owe(&work->campaign->numbers, work->seen_at.number);
	pthread_mutex_unlock(&work->campaign->lock);
}

/* False if its folder could not be put in place. For a duplicate, `staged` may be NULL. */
static bool settle(const struct work *work, const char *staged, struct entry *made)
{
	struct campaign *campaign = work->campaign;
	const struct finding *finding = &work->finding;
	char *shelf = format("%s/%s", campaign->folder, entry_shelf(made));
	struct entry *entry = NULL;
	struct error error;

	pthread_mutex_lock(&campaign->lock);

	bool is_settled =
		ledger_knows(&campaign->ledger, &finding->best.symptom, finding->is_confirmed) ||
		(staged && scratch_move(staged, shelf, made->name, &error));
	if (is_settled)
		entry = ledger_settle(&campaign->ledger, &finding->original.symptom,
				      &finding->best.symptom, finding->is_confirmed,
				      clock_now() - work->began);
	else if (staged)
		campaign_fail_to_write(campaign, &error);
	if (entry) {
		*entry = *made;
		made->name = NULL;
		status_announce(campaign, entry);
		if (campaign_is_satisfied(campaign))
			campaign->is_stopping = true;
	}
	pthread_mutex_unlock(&campaign->lock);
	if (entry) {
		path_sync(shelf);
		path_sync(campaign->folder);
	}
	free(shelf);
	return is_settled;
}

void work_file_away(struct work *work)
{
	struct entry entry = { 0 };
	struct symptom of_parent;
	char *staged = NULL;
	int parent = NONE;

	if (!work_is_duplicate(work)) {
		finding_annotate(&work->finding, session_target(work->repro->session));
		entry = describe(work);
		pthread_mutex_lock(&work->campaign->lock);
		parent = work_find_parent(work, &entry);
		if (parent != NONE) {
			of_parent = work->campaign->ledger.entries.items[parent].symptom;
			entry.variant_of = of_parent.key;
		}
		pthread_mutex_unlock(&work->campaign->lock);
		staged = stage(work, &entry);
	}
	if (staged && parent != NONE ? work_file_variant(work, staged, &entry, (size_t)parent)
				     : settle(work, staged, &entry))
		pending_remove(work->campaign, work->pending);
	else
		work_put_off(work);
	if (staged)
		folder_remove(staged);
	free(staged);
	free(entry.name);
}
