/* Takes a campaign's failure from its first sighting to its folder. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "fuzzer/ledger_json.h"
#include "fuzzer/pending.h"
#include "fuzzer/status.h"

enum {
	MAX_TRIES = 4,		/* at a step that a killed guest or a pause has spoilt */
	FOLDERS_WITH_LOGS = 30, /* later ones keep a log only if the failure needs it */
};

struct work {
	struct campaign *campaign;
	struct lab *lab;
	struct finding finding;
	struct milestone seen_at;
	char *pending; /* its folder; NULL if that could not be written */
	uint64_t began;
};

static bool admit(struct campaign *campaign, const struct symptom *symptom,
		  struct milestone *seen_at)
{
	bool admitted = false;

	pthread_mutex_lock(&campaign->lock);
	seen_at->programs = campaign->programs;
	if (campaign_is_satisfied(campaign))
		campaign->ledger.untriaged++;
	else
		admitted = ledger_admit(&campaign->ledger, symptom,
					campaign_age(campaign) * campaign->jobs);
	pthread_mutex_unlock(&campaign->lock);
	return admitted;
}

static bool is_duplicate(const struct work *work)
{
	struct campaign *campaign = work->campaign;

	pthread_mutex_lock(&campaign->lock);

	bool known = ledger_knows(&campaign->ledger, &work->finding.best.symptom,
				  work->finding.is_confirmed);
	pthread_mutex_unlock(&campaign->lock);
	return known;
}

static bool is_cut_short(const struct work *work)
{
	return interrupted() || work->lab->has_failed;
}

static unsigned disturbances(const struct work *work)
{
	const struct lab *lab = work->lab;

	return work->campaign->pauses + session_kills(lab->session) +
	       (lab->other ? session_kills(lab->other) : 0);
}

/* A killed guest takes along what earlier programs had prepared, and a pause eats the budget. */
static void insist(struct work *work, bool (*step)(struct finding *finding, struct lab *lab))
{
	for (int tries = 1;; tries++) {
		unsigned before = disturbances(work);

		if (step(&work->finding, work->lab) || disturbances(work) == before ||
		    is_cut_short(work) || tries == MAX_TRIES)
			return;
	}
}

static bool confirm(struct finding *finding, struct lab *lab)
{
	struct sighting original = sighting_copy(&finding->original);

	sighting_replace(&finding->best, &original);
	log_free(&finding->culprits);
	finding->needs_culprits = false;
	finding_confirm(finding, lab);
	return finding->is_confirmed;
}

static bool shrink(struct finding *finding, struct lab *lab)
{
	finding_minimize(finding, lab);
	return finding->shrinking != SHRINKING_CUT_SHORT;
}

static bool try_reproducer(struct finding *finding, struct lab *lab)
{
	finding->reproducer_rate = finding->single_try_rate = finding->other_passes =
		(struct rate){ 0 };
	finding->reproducer_undecided = 0;
	text_free(&finding->reproducer_trouble);
	finding_try_reproducer(finding, lab);
	return !finding->reproducer_trouble.length && finding->reproducer_rate.shown;
}

static void report_progress(const struct work *work)
{
	struct text report = { 0 };

	finding_report(&work->finding, session_target(work->lab->session), &report);
	campaign_write(work->campaign, work->pending, "report.txt", &report, IN_DUE_COURSE);
}

static struct answer ask_baseline(const struct work *work)
{
	const struct finding *finding = &work->finding;
	struct log alone = { 0 };

	log_add_program(&alone, &finding->best.recording.program);
	work->campaign->replaying_jobs++;

	struct answer answer = baseline_ask(work->campaign->baseline.model,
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
		.is_expected = expected_has(&campaign->expected, &finding->best.symptom),
		.seen_after = work->seen_at.time,
		.programs_until_seen = work->seen_at.programs,
		.operations = finding->best.recording.program.count,
		.original_operations = finding_original_size(finding),
		.rate = finding->rate,
		.reproducer_rate = finding->reproducer_rate,
	};

	if (campaign->baseline.model && entry.is_confirmed && !entry.is_expected)
		entry.answer = ask_baseline(work);
	entry.saved_after = campaign_age(campaign);
	return entry;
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
	entry_print_file(entry, &text);
	return finding_stage(campaign, finding, session_target(work->lab->session), ENTRY_FILE,
			     &text);
}

static void put_off(const struct work *work)
{
	pthread_mutex_lock(&work->campaign->lock);
	ledger_put_off(&work->campaign->ledger, &work->finding.original.symptom,
		       clock_now() - work->began);
	if (!work->pending)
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

static void file_away(struct work *work)
{
	struct entry entry = { 0 };
	char *staged = NULL;

	if (!is_duplicate(work)) {
		finding_annotate(&work->finding, session_target(work->lab->session));
		entry = describe(work);
		staged = stage(work, &entry);
	}
	if (settle(work, staged, &entry))
		pending_remove(work->campaign, work->pending);
	else
		put_off(work);
	if (staged)
		folder_remove(staged);
	free(staged);
	free(entry.name);
}

static void work_on(struct work *work)
{
	struct campaign *campaign = work->campaign;
	struct finding *finding = &work->finding;
	struct lab *lab = work->lab;

	campaign->triaging_jobs++;
	work->began = clock_now();
	if (campaign->given)
		text_add(&finding->origin, "%s", campaign->given[work->seen_at.number].path);
	else
		text_add(&finding->origin, "program %" PRIu64 " of seed %" PRIu64,
			 work->seen_at.number, campaign->options->seed);
	if (!work->pending)
		work->pending = pending_save(campaign, finding, session_target(lab->session),
					     &work->seen_at);
	session_flush(lab->session);
	if (!interrupted())
		lab_keep_console(lab, &finding->original);
	if (work->pending)
		insist(work, confirm);
	if (finding->is_confirmed) {
		report_progress(work);
		insist(work, shrink);
		if (!is_duplicate(work))
			insist(work, try_reproducer);
	}
	if (!work->pending ||
	    (!finding->is_confirmed && is_cut_short(work) && campaign_can_resume(campaign)))
		put_off(work);
	else
		file_away(work);
	finding_free(finding);
	free(work->pending);
	campaign->triaging_jobs--;
}

bool triage(struct campaign *campaign, struct lab *lab, struct sighting *sighting,
	    const struct log *history, uint64_t number)
{
	bool takes_turns = campaign->options->stop_on_finding;
	struct work work = { .campaign = campaign,
			     .lab = lab,
			     .seen_at = { .number = number, .time = campaign_age(campaign) } };

	if (takes_turns)
		pthread_mutex_lock(&campaign->triage_turn);

	bool admitted = admit(campaign, &sighting->symptom, &work.seen_at);
	if (admitted) {
		if (history)
			sighting->history = log_copy(history);
		work.finding = finding_new(sighting);
		work_on(&work);
	}
	if (takes_turns)
		pthread_mutex_unlock(&campaign->triage_turn);
	sighting_free(sighting);
	return admitted;
}

bool triage_leftover(struct campaign *campaign, struct lab *lab)
{
	struct work work = { .campaign = campaign, .lab = lab };
	struct sighting sighting;
	struct error error;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->leftovers.count)
		work.pending = campaign->leftovers.items[--campaign->leftovers.count];
	pthread_mutex_unlock(&campaign->lock);
	if (!work.pending)
		return false;

	bool is_loaded = pending_load(work.pending, session_features(lab->session), &sighting,
				      &work.seen_at, &error);
	pthread_mutex_lock(&campaign->lock);
	if (is_loaded) {
		ledger_readmit(&campaign->ledger, &sighting.symptom);
	} else {
		char *shelf = format("%s/lost", campaign->folder);

		text_add(&campaign->news, "%s; its folder goes to %s\n", error.message, shelf);
		if (!scratch_move(work.pending, shelf, basename(work.pending), &error))
			campaign_fail_to_write(campaign, &error);
		free(shelf);
		free(work.pending);
	}
	pthread_mutex_unlock(&campaign->lock);
	if (is_loaded) {
		work.finding = finding_new(&sighting);
		work_on(&work);
	}
	return true;
}
