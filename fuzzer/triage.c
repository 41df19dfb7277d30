/* Takes a campaign's failure from its first sighting to its folder. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "fuzzer/campaign.h"

/* When a failure was first seen. */
struct milestone {
	uint64_t time, programs;
};

static bool admit(struct campaign *campaign, const struct symptom *symptom)
{
	bool admitted = false;

	pthread_mutex_lock(&campaign->lock);
	if ((campaign->options->stop_on_finding && ledger_count(&campaign->ledger, true)) ||
	    campaign_catch(campaign))
		campaign->ledger.untriaged++;
	else
		admitted = ledger_admit(&campaign->ledger, symptom,
					(clock_now() - campaign->started) * campaign->jobs);
	pthread_mutex_unlock(&campaign->lock);
	return admitted;
}

/* With the lock held. */
static bool save(struct campaign *campaign, const struct lab *lab, const struct finding *finding,
		 const char *folder)
{
	struct error error;
	bool saved = finding_save(finding, session_target(lab->session), folder, &error);

	if (!saved)
		campaign_fail(campaign, &error);
	return saved;
}

static void save_pending(struct campaign *campaign, const struct lab *lab,
			 const struct finding *finding, const char *folder)
{
	pthread_mutex_lock(&campaign->lock);
	save(campaign, lab, finding, folder);
	pthread_mutex_unlock(&campaign->lock);
}

static bool is_duplicate(struct campaign *campaign, const struct finding *finding)
{
	pthread_mutex_lock(&campaign->lock);

	bool known = ledger_knows(&campaign->ledger, &finding->best.symptom, finding->is_confirmed);
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

/* With the lock held. False if the finding could not be written. */
static bool settle(struct campaign *campaign, const struct lab *lab, const struct finding *finding,
		   struct milestone seen_at, uint64_t began)
{
	struct entry *entry =
		ledger_settle(&campaign->ledger, &finding->original.symptom, &finding->best.symptom,
			      finding->is_confirmed, clock_now() - began);

	if (!entry)
		return true;
	entry->name = symptom_name(&entry->symptom);
	entry->operations = finding->best.recording.program.count;
	entry->original_operations = finding_original_size(finding);
	entry->is_minimized = finding->shrinking == SHRINKING_DONE;
	entry->rate = finding->rate;
	entry->reproducer_rate = finding->reproducer_rate;
	entry->seen_after = seen_at.time - campaign->started;
	entry->programs_until_seen = seen_at.programs;
	entry->saved_after = clock_now() - campaign->started;
	if (entry->is_confirmed &&
	    (campaign->options->stop_on_finding || campaign_hunts(campaign, &entry->symptom)))
		campaign->is_stopping = true;

	char *folder = format("%s/%s/%s", campaign->folder, entry_shelf(entry), entry->name);
	bool saved = save(campaign, lab, finding, folder);

	free(folder);
	if (saved)
		status_announce(campaign, entry);
	return saved;
}

static void work_on(struct campaign *campaign, struct lab *lab, struct finding *finding,
		    struct milestone seen_at)
{
	char *name = symptom_name(&finding->original.symptom);
	char *shelf = format("%s/pending", campaign->folder);
	char *pending = format("%s/%s-%d", shelf, name, gettid());
	uint64_t began = clock_now();

	save_pending(campaign, lab, finding, pending);
	session_flush(lab->session);
	if (!interrupted())
		lab_keep_console(lab, &finding->original);
	finding_confirm(finding, lab);
	if (finding->is_confirmed) {
		save_pending(campaign, lab, finding, pending);
		finding_minimize(finding, lab);
		if (!is_duplicate(campaign, finding))
			finding_try_reproducer(finding, lab);
	}
	if (!is_duplicate(campaign, finding))
		finding_annotate(finding, session_target(lab->session));

	pthread_mutex_lock(&campaign->lock);
	if (settle(campaign, lab, finding, seen_at, began)) {
		folder_remove(pending);
		rmdir(shelf); /* if it is empty */
	}
	pthread_mutex_unlock(&campaign->lock);
	free(pending);
	free(shelf);
	free(name);
}

bool triage(struct campaign *campaign, struct lab *lab, struct sighting *sighting, uint64_t number)
{
	bool takes_turns = campaign->options->stop_on_finding;
	struct milestone seen_at = { clock_now(), campaign->programs };

	if (takes_turns)
		pthread_mutex_lock(&campaign->triage_turn);

	bool admitted = admit(campaign, &sighting->symptom);
	if (admitted) {
		struct finding finding = finding_new(sighting);

		if (campaign->given)
			text_add(&finding.origin, "%s", campaign->given[number].path);
		else
			text_add(&finding.origin, "program %" PRIu64 " of seed %" PRIu64, number,
				 campaign->options->seed);
		campaign->triaging_jobs++;
		work_on(campaign, lab, &finding, seen_at);
		campaign->triaging_jobs--;
		finding_free(&finding);
	}
	if (takes_turns)
		pthread_mutex_unlock(&campaign->triage_turn);
	sighting_free(sighting);
	return admitted;
}
