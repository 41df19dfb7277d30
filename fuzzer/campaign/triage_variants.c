/* One bug breaks many promises in many places. Its later forms are counted with its finding. */
#include <stdlib.h>

#include "base/file.h"
#include "fuzzer/campaign/triage.h"
#include "fuzzer/ledger/ledger_json.h"
#include "replay/finding/duplicates.h"

enum {
	MAX_VARIANT_FOLDERS = 200
};

static bool could_be_duplicates(const struct entry *entry)
{
	return entry->is_confirmed && entry->is_minimized && !entry->symptom.is_crash &&
	       !entry->symptom.returned && !symptom_is_difference(&entry->symptom);
}

static bool is_parent(const struct work *work, const struct entry *entry)
{
	char *path =
		format("%s/" FINDINGS_SHELF "/%s/program.txt", work->campaign->folder, entry->name);
	struct operand earlier;
	struct error ignored; /* its owner may have moved it away */
	bool is_duplicate = operand_load(&earlier, path, &ignored);

	if (is_duplicate) {
		is_duplicate = has_same_ingredients(&earlier.recording.program,
						    &work->finding.best.recording.program);
		operand_free(&earlier);
	}
	free(path);
	return is_duplicate;
}

static bool has_room(const struct campaign *campaign)
{
	char *shelf = format("%s/" VARIANTS_SHELF, campaign->folder);
	struct paths kept = folder_paths(shelf);
	bool has = kept.count < MAX_VARIANT_FOLDERS;

	paths_free(&kept);
	free(shelf);
	return has;
}

/* What is excused must not excuse what is not, so the labels have to agree. */
int work_find_parent(const struct work *work, const struct entry *made)
{
	const struct ledger *ledger = &work->campaign->ledger;

	if (!could_be_duplicates(made) || ledger->admits_all || work->finding.needs_culprits ||
	    !has_room(work->campaign))
		return NONE;
	for_each(entry, &ledger->entries)
		if (could_be_duplicates(entry) && entry_label(entry) == entry_label(made) &&
		    entry->is_private == made->is_private && is_parent(work, entry))
			return (int)(entry - ledger->entries.items);
	return NONE;
}

bool work_file_variant(const struct work *work, const char *staged, const struct entry *made,
		       size_t parent)
{
	struct campaign *campaign = work->campaign;
	char *shelf = format("%s/" VARIANTS_SHELF, campaign->folder);
	struct error error;

	pthread_mutex_lock(&campaign->lock);

	/* A run that was killed may have left the folder, and no record of it. */
	bool is_filed =
		folder_has(shelf, made->name) || scratch_move(staged, shelf, made->name, &error);
	if (is_filed)
		ledger_settle_as_variant(&campaign->ledger, &work->finding.original.symptom,
					 &made->symptom, parent, clock_now() - work->began);
	else
		campaign_fail_to_write(campaign, &error);
	pthread_mutex_unlock(&campaign->lock);
	path_sync(shelf);
	free(shelf);
	return is_filed;
}

/* With the lock held. True if it is now the ledger's last entry. */
static bool promote(struct campaign *campaign, const char *folder, size_t parent)
{
	struct entry entry;
	struct error error;

	if (!entry_load(&entry, folder))
		return false;
	if (ledger_parent_of(&campaign->ledger, &entry.symptom) != (int)parent ||
	    expected_has(&campaign->expected, &entry.symptom)) {
		free(entry.name);
		return false;
	}

	char *shelf = format("%s/%s", campaign->folder, entry_shelf(&entry));
	bool is_moved = scratch_move(folder, shelf, entry.name, &error);

	entry.is_expected = false;
	entry.answer = (struct answer){ 0 };
	if (is_moved) {
		ledger_adopt(&campaign->ledger, &entry);
	} else {
		campaign_fail_to_write(campaign, &error);
		free(entry.name);
	}
	free(shelf);
	return is_moved;
}

void campaign_promote_variants(struct campaign *campaign, size_t parent)
{
	char *shelf = format("%s/" VARIANTS_SHELF, campaign->folder);
	struct paths paths = folder_paths(shelf);

	for_each(path, &paths) {
		pthread_mutex_lock(&campaign->lock);

		size_t index = campaign->ledger.entries.count;
		bool is_promoted = promote(campaign, *path, parent);
		pthread_mutex_unlock(&campaign->lock);
		if (is_promoted)
			campaign_save_entry(campaign, index);
	}
	paths_free(&paths);
	free(shelf);
}
