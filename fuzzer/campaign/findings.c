#include "fuzzer/campaign/findings.h"

#include <stdlib.h>

#include "base/guard.h"
#include "base/interrupt.h"
#include "fuzzer/campaign/shelves.h"
#include "fuzzer/ledger/ledger_json.h"
#include "fuzzer/profile/profile.h"
#include "replay/finding/duplicates.h"

enum {
	FOLDERS_WITH_LOGS = 30, /* later ones keep a log only if the failure needs it */
	MAX_VARIANT_FOLDERS = 200,
};

struct findings {
	struct workspace *workspace;
	const struct goal *goal;
	pthread_mutex_t lock; /* no job waits for a disk sync, or a guest, with it held */
	struct ledger ledger;
};

struct findings *findings_new(struct workspace *workspace, const struct goal *goal)
{
	struct findings *findings = allocate(sizeof(*findings));

	findings->workspace = workspace;
	findings->goal = goal;
	findings->ledger =
		(struct ledger){ .admits_all = goal->admits_all, .hunted = goal->hunted };
	return findings;
}

void findings_delete(struct findings *findings)
{
	ledger_free(&findings->ledger);
	free(findings);
}

static const char *shelf_of(const struct entry *entry)
{
	return entry->is_confirmed ? FINDINGS_SHELF : UNCONFIRMED_SHELF;
}

static char *folder_of(const struct findings *findings, const struct entry *entry)
{
	return format("%s/%s/%s", workspace_folder(findings->workspace), shelf_of(entry),
		      entry->name);
}

/* What the entry adds to its finding.json. `baseline` may be NULL, to leave that as it is. */
static json_t *changes_of(const struct entry *entry, const char *variant_of, json_t *baseline)
{
	json_t *changes = entry_to_json(entry, false);

	field_put(changes, "variant_of", field_string(variant_of));
	if (baseline)
		json_put_at(changes, "details.baseline", json_incref(baseline));
	return changes;
}

static void update_folder(struct findings *findings, const struct entry *entry, json_t *baseline)
{
	AUTO_FREE char *folder = folder_of(findings, entry);

	shelves_update(findings->workspace, folder, changes_of(entry, NULL, baseline));
}

static void announce(const struct findings *findings, const struct entry *entry)
{
	enum label label = entry_label(entry);
	const char *word = label == LABEL_NEW ? "found" : label_words[label];

	workspace_say(findings->workspace, "%s %s: %s%s\n",
		      entry->is_confirmed ? word : "unconfirmed", entry->name, entry->symptom.title,
		      entry->is_private ? " (private)" : "");
}

/* The name of the confirmed finding that --until asked for, or NULL. */
static const char *catch_of(const struct findings *findings)
{
	for_each(entry, &findings->ledger.entries)
		if (entry->is_confirmed && goal_hunts(findings->goal, &entry->symptom))
			return entry->name;
	return NULL;
}

static bool are_enough(const struct findings *findings)
{
	for_each(entry, &findings->ledger.entries)
		if (findings->goal->stops_on_finding && entry->is_confirmed &&
		    entry_label(entry) == LABEL_NEW)
			return true;
	return catch_of(findings);
}

bool findings_are_enough(struct findings *findings)
{
	guard(&findings->lock);
	return are_enough(findings);
}

bool findings_admit(struct findings *findings, const struct symptom *seen, uint64_t work_time)
{
	guard(&findings->lock);
	if (!are_enough(findings))
		return ledger_admit(&findings->ledger, seen, work_time);
	findings->ledger.untriaged++;
	return false;
}

void findings_readmit(struct findings *findings, const struct symptom *seen)
{
	guard(&findings->lock);
	ledger_readmit(&findings->ledger, seen);
}

void findings_put_off(struct findings *findings, const struct symptom *seen, uint64_t time_spent)
{
	guard(&findings->lock);
	ledger_put_off(&findings->ledger, seen, time_spent);
}

bool findings_know(struct findings *findings, const struct finding *finding)
{
	guard(&findings->lock);
	return ledger_knows(&findings->ledger, &finding->best.symptom, finding->is_confirmed);
}

static bool could_be_duplicate(const struct entry *entry)
{
	return entry->is_confirmed && !symptom_is_difference(&entry->symptom);
}

/* Its witness has shown it, so it gets its own line in the list at the end. */
static bool is_surely_back(const struct failure *failure)
{
	return failure->symptom.returned &&
	       kernel_profile_change(&failure->recording.features,
				     symptom_bug(&failure->symptom)) == CHANGE_BACK;
}

/*
 * One bug breaks many promises in many places, so its later forms are variants of its finding. What
 * is excused must not excuse what is not, so the labels have to agree.
 */
static int find_parent(const struct findings *findings, const struct filing *filing)
{
	const struct entry *made = &filing->entry;
	const struct form later = { &filing->finding->best.recording.program, made->symptom.kind,
				    made->is_minimized };
	double closest = 0;
	int parent = NONE;

	if (!could_be_duplicate(made) || is_surely_back(&filing->finding->best) ||
	    findings->goal->admits_all || filing->finding->needs_culprits ||
	    goal_hunts(findings->goal, &made->symptom) ||
	    workspace_count(findings->workspace, VARIANTS_SHELF) >= MAX_VARIANT_FOLDERS)
		return NONE;
	for_each(entry, &findings->ledger.entries) {
		if (!could_be_duplicate(entry) || entry_label(entry) != entry_label(made) ||
		    entry->is_private != made->is_private ||
		    entry->symptom.is_crash != made->symptom.is_crash)
			continue;

		AUTO(program) earlier = shelves_program(findings->workspace, entry->name);
		double alike = likeness(
			&(struct form){ &earlier, entry->symptom.kind, entry->is_minimized },
			&later);
		if (earlier.count && alike >= LEAST_LIKENESS && alike > closest) {
			closest = alike;
			parent = (int)(entry - findings->ledger.entries.items);
		}
	}
	return parent;
}

static json_t *prepare(struct findings *findings, const struct filing *filing, int *parent)
{
	struct finding *finding = filing->finding;

	guard(&findings->lock);
	if (findings->ledger.entries.count >= FOLDERS_WITH_LOGS ||
	    (finding->is_confirmed && !finding->best.symptom.is_crash &&
	     !finding->culprits.programs.count))
		log_free(&finding->original.history);
	*parent = find_parent(findings, filing);
	return changes_of(&filing->entry,
			  *parent == NONE ? NULL
					  : findings->ledger.entries.items[*parent].symptom.key,
			  filing->baseline);
}

static bool settle_as_variant(struct findings *findings, const struct filing *filing,
			      const char *staged, size_t parent)
{
	AUTO_FREE char *place = format(VARIANTS_SHELF "/%s", filing->entry.name);

	guard(&findings->lock);

	/* A run that was killed may have left the folder, and no record of it. */
	bool is_filed =
		folder_has(workspace_folder(findings->workspace), place) ||
		workspace_move(findings->workspace, staged, VARIANTS_SHELF, filing->entry.name);
	if (is_filed)
		ledger_settle_as_variant(&findings->ledger, &filing->finding->original.symptom,
					 &filing->entry.symptom, parent, filing->time_spent);
	return is_filed;
}

/* For a duplicate, `staged` may be NULL. */
static bool settle(struct findings *findings, const struct filing *filing, const char *staged)
{
	const struct finding *finding = filing->finding;

	guard(&findings->lock);
	if (!ledger_knows(&findings->ledger, &finding->best.symptom, finding->is_confirmed) &&
	    !(staged && workspace_move(findings->workspace, staged, shelf_of(&filing->entry),
				       filing->entry.name)))
		return false;

	struct entry *entry =
		ledger_settle(&findings->ledger, &finding->original.symptom, &finding->best.symptom,
			      finding->is_confirmed, filing->time_spent);
	if (entry) {
		*entry = filing->entry;
		entry->name = format("%s", entry->name);
		entry->revisit = REVISIT_IN_TURN;
		announce(findings, entry);
	}
	return true;
}

bool findings_file(struct findings *findings, const struct filing *filing)
{
	int parent = NONE;
	AUTO_FREE char *staged =
		filing->entry.name
			? shelves_stage(findings->workspace, filing->finding, filing->target,
					prepare(findings, filing, &parent))
			: NULL;
	bool is_filed = staged && parent != NONE
				? settle_as_variant(findings, filing, staged, (size_t)parent)
				: settle(findings, filing, staged);

	if (staged) {
		workspace_sync(findings->workspace,
			       parent == NONE ? shelf_of(&filing->entry) : VARIANTS_SHELF);
		folder_remove(staged);
	}
	return is_filed;
}

char *findings_take_unfinished(struct findings *findings, uint64_t work_time, size_t *index)
{
	guard(&findings->lock);

	const struct entry *entry = ledger_take_unfinished(&findings->ledger, work_time);
	*index = entry ? (size_t)(entry - findings->ledger.entries.items) : 0;
	return entry ? folder_of(findings, entry) : NULL;
}

void findings_restate(struct findings *findings, size_t index, const struct entry *better,
		      uint64_t time_spent)
{
	guard(&findings->lock);
	findings->ledger.triage_time += time_spent;
	if (better)
		ledger_restate(&findings->ledger, index, better);
}

/* Under a name that is free there, which replaces the one that `kept` owns. */
static bool shelve(struct findings *findings, const char *folder, struct entry *kept)
{
	AUTO_FREE char *wanted = folder_of(findings, kept), *place = path_unused(wanted, "");
	bool is_moved =
		workspace_move(findings->workspace, folder, shelf_of(kept), basename(place));

	if (is_moved) {
		free(kept->name);
		kept->name = format("%s", basename(place));
		ledger_adopt(&findings->ledger, kept);
	}
	return is_moved;
}

bool findings_adopt(struct findings *findings, const char *folder, struct entry *entry,
		    json_t *baseline)
{
	pthread_mutex_lock(&findings->lock);

	bool is_new = !ledger_knows(&findings->ledger, &entry->symptom, entry->is_confirmed);
	bool is_shelved = is_new && shelve(findings, folder, entry);
	pthread_mutex_unlock(&findings->lock);
	if (is_shelved) {
		update_folder(findings, entry, baseline);
		announce(findings, entry);
	}
	return is_new;
}

/* Once a finding is excused, those of its variants that --known does not name become findings. */
static void promote_variants(struct findings *findings, size_t parent)
{
	AUTO(paths) paths = workspace_list(findings->workspace, VARIANTS_SHELF);
	struct entry entry;

	for_each(path, &paths) {
		if (!entry_load(&entry, *path))
			continue;
		entry.is_expected = false;
		entry.answer = (struct answer){ 0 };
		pthread_mutex_lock(&findings->lock);

		bool is_promoted =
			ledger_parent_of(&findings->ledger, &entry.symptom) == (int)parent &&
			!expected_has(&findings->goal->known, &entry.symptom) &&
			shelve(findings, *path, &entry);
		pthread_mutex_unlock(&findings->lock);
		if (is_promoted)
			update_folder(findings, &entry, NULL);
		free(entry.name);
	}
}

/* From `*index` on. */
static bool find_unasked(struct findings *findings, size_t *index, struct entry *entry)
{
	guard(&findings->lock);
	for (; *index < findings->ledger.entries.count; ++*index) {
		*entry = findings->ledger.entries.items[*index];
		if (entry->is_confirmed && !entry->is_expected &&
		    entry->answer.kind == ANSWER_UNASKED)
			return true;
	}
	return false;
}

bool findings_have_questions(struct findings *findings)
{
	return find_unasked(findings, &(size_t){ 0 }, &(struct entry){ 0 });
}

void findings_ask(struct findings *findings, const struct session *model, json_t *baseline)
{
	struct entry entry;

	for (size_t index = 0; !interrupted() && find_unasked(findings, &index, &entry); index++) {
		AUTO_FREE char *folder = folder_of(findings, &entry);

		entry.answer = baseline_ask_folder(model, folder, &entry.symptom, entry.rate);
		if (entry.answer.kind == ANSWER_SHOWS)
			promote_variants(findings, index);
		pthread_mutex_lock(&findings->lock);
		findings->ledger.entries.items[index].answer = entry.answer;
		pthread_mutex_unlock(&findings->lock);
		announce(findings, &entry);
		update_folder(findings, &entry, baseline);
	}
}

static void adopt_shelf(struct findings *findings, const char *shelf)
{
	AUTO(paths) paths = workspace_list(findings->workspace, shelf);
	struct entry entry;

	for_each(path, &paths) {
		struct entry *listed = NULL;

		if (!entry_load(&entry, *path))
			continue;
		entry.is_confirmed = strcmp(shelf, FINDINGS_SHELF) == 0;
		for_each(known, &findings->ledger.entries)
			if (strcmp(known->name, entry.name) == 0 &&
			    known->is_confirmed == entry.is_confirmed)
				listed = known;
		if (listed)
			listed->is_private |= entry.is_private;
		else
			ledger_adopt(&findings->ledger, &entry);
		free(entry.name);
	}
}

void findings_load(struct findings *findings, const json_t *state, struct field_reader *reader)
{
	ledger_from_json(&findings->ledger, json_at(state, "ledger"), reader);
	if (reader->damaged)
		return;
	adopt_shelf(findings, UNCONFIRMED_SHELF);
	adopt_shelf(findings, FINDINGS_SHELF);
}

void findings_relabel(struct findings *findings, bool is_same_baseline,
		      const struct bug_set *expected)
{
	shelves_migrate(findings->workspace);
	for_each(entry, &findings->ledger.entries) {
		const struct symptom *symptom = &entry->symptom;
		bool is_expected = expected_has(&findings->goal->known, symptom) ||
				   (symptom->returned && expected->has[symptom_bug(symptom)]);
		bool is_stale = !is_same_baseline && entry->answer.kind != ANSWER_UNASKED;

		if (is_stale)
			entry->answer = (struct answer){ 0 };
		if (is_stale || is_expected != entry->is_expected) {
			entry->is_expected = is_expected;
			update_folder(findings, entry, is_stale ? json_null() : NULL);
		}
	}
	for (size_t i = 0; i < findings->ledger.entries.count; i++)
		if (findings->ledger.entries.items[i].is_expected)
			promote_variants(findings, i);
}

void findings_save(struct findings *findings, json_t *state)
{
	guard(&findings->lock);
	field_put(state, "ledger", ledger_to_json(&findings->ledger));
}

void findings_sum_up(struct findings *findings, json_t *summary)
{
	field_put(summary, FINDINGS_SHELF, json_array());
	field_put(summary, UNCONFIRMED_SHELF, json_array());
	field_put(summary, "until", field_string(findings->goal->hunted));
	guard(&findings->lock);
	for_each(entry, &findings->ledger.entries)
		json_array_append_new(json_at(summary, shelf_of(entry)),
				      entry_to_json(entry, true));
	field_put(summary, "until_found", field_string(catch_of(findings)));
	field_put(summary, "untriaged", field_number(findings->ledger.untriaged));
}
