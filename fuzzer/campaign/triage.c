/* Takes a campaign's failure from its first failure to its folder. */
#include "fuzzer/campaign/triage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "fuzzer/campaign/salvage.h"
#include "replay/finding/remains.h"
#include "replay/finding/saved_report.h"

enum {
	MAX_TRIES = 4, /* at a step that a killed guest or a pause has spoilt */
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
		admitted = ledger_admit(&campaign->ledger, symptom, campaign_job_time(campaign));
	pthread_mutex_unlock(&campaign->lock);
	return admitted;
}

static unsigned disturbances(const struct work *work)
{
	const struct reproduction *repro = work->repro;

	return work->campaign->pauses + session_kills(repro->session) +
	       (repro->other ? session_kills(repro->other) : 0);
}

/* A killed guest takes along what earlier programs had prepared, and a pause eats the budget. */
static void insist(struct work *work,
		   bool (*step)(struct finding *finding, struct reproduction *repro))
{
	for (int tries = 1;; tries++) {
		unsigned before = disturbances(work);

		if (step(&work->finding, work->repro) || disturbances(work) == before ||
		    reproduction_must_stop(work->repro) || tries == MAX_TRIES)
			return;
	}
}

/* What the other kernel of a diff does wrong must not pass for a duplicate of the first's. */
static void mark_side(const struct reproduction *repro, struct symptom *symptom)
{
	static const char mark[] = KEY_JOINT "on the other kernel";
	size_t length = MIN(strlen(symptom->key), sizeof(symptom->key) - sizeof(mark));

	if (repro->is_turned && !ends_with(symptom->key, mark))
		memcpy(symptom->key + length, mark, sizeof(mark));
}

static bool confirm(struct finding *finding, struct reproduction *repro)
{
	struct failure original = failure_copy(&finding->original);

	failure_replace(&finding->best, &original);
	log_free(&finding->culprits);
	finding->needs_culprits = false;
	finding_confirm(finding, repro);
	return finding->is_confirmed;
}

static bool shrink(struct finding *finding, struct reproduction *repro)
{
	finding_minimize(finding, repro);
	return finding->shrinking != SHRINKING_CUT_SHORT;
}

static bool try_reproducer(struct finding *finding, struct reproduction *repro)
{
	finding->reproducer_rate = finding->single_try_rate = finding->other_passes =
		(struct rate){ 0 };
	finding->reproducer_undecided = 0;
	text_free(&finding->reproducer_trouble);
	finding_try_reproducer(finding, repro);
	return !finding->reproducer_trouble.length && finding->reproducer_rate.shown;
}

static void report_progress(const struct work *work)
{
	struct text report = { 0 };

	finding_report(&work->finding, session_target(work->repro->session), &report);
	campaign_write(work->campaign, work->pending, REPORT_FILE, &report, IN_DUE_COURSE);
}

/* False if the campaign has ended for want of space. Then the failure is kept as best it can be. */
static bool save_at_once(struct work *work)
{
	struct campaign *campaign = work->campaign;
	struct failure *original = &work->finding.original;
	const struct target *target = session_target(work->repro->session);

	work->pending = pending_save(campaign, &work->finding, target, &work->seen_at);
	if (work->pending)
		return true;
	scratch_release_reserve(&campaign->scratch);
	log_free(&original->history);
	work->pending = pending_save(campaign, &work->finding, target, &work->seen_at);
	if (!work->pending) {
		pthread_mutex_lock(&campaign->lock);
		text_add(&campaign->news, "not saved: ");
		text_add_plain(&campaign->news, original->symptom.kind);
		text_add(&campaign->news, "\n");
		program_print(&original->recording.program, &campaign->news);
		pthread_mutex_unlock(&campaign->lock);
	}
	return false;
}

static void work_on(struct work *work)
{
	struct campaign *campaign = work->campaign;
	struct finding *finding = &work->finding;
	struct reproduction *repro = work->repro;

	campaign->triaging_jobs++;
	work->began = clock_now();
	if (work->seen_at.number == PROGRAM_OF_PROFILE)
		text_add(&finding->origin, "a built-in program, run for the kernel's profile");
	else if (campaign->given)
		text_add(&finding->origin, "%s", campaign->given[work->seen_at.number].path);
	else
		text_add(&finding->origin, "program %" PRIu64 " of seed %" PRIu64,
			 work->seen_at.number, campaign->options->seed);

	bool can_go_on = work->pending || save_at_once(work);
	session_flush(repro->session);
	if (!interrupted())
		reproduction_keep_console(repro, &finding->original);
	if (can_go_on)
		insist(work, confirm);
	if (finding->is_confirmed) {
		report_progress(work);
		insist(work, shrink);
		mark_side(repro, &finding->best.symptom);
		if (!work_is_duplicate(work))
			insist(work, try_reproducer);
	}
	mark_side(repro, &finding->best.symptom);
	if (!can_go_on || (!finding->is_confirmed && reproduction_must_stop(work->repro) &&
			   campaign_can_resume(campaign))) {
		work_put_off(work);
	} else if (!finding->is_confirmed && remains_are_confirmed(work->pending)) {
		/* An earlier run confirmed it. It may be rare, or need the former kernel. */
		work_put_off(work);
		salvage_pending(campaign, work->pending, "it did not come back this time");
	} else {
		work_file_away(work);
	}
	finding_free(finding);
	free(work->pending);
	campaign->triaging_jobs--;
}

bool triage(struct campaign *campaign, struct reproduction *repro, struct failure *failure,
	    const struct log *history, uint64_t number)
{
	bool takes_turns = campaign->options->stop_on_finding;
	struct work work = { .campaign = campaign,
			     .repro = repro,
			     .seen_at = { .number = number, .time = campaign_age(campaign) } };

	mark_side(repro, &failure->symptom);
	if (takes_turns)
		pthread_mutex_lock(&campaign->triage_turn);

	bool admitted = admit(campaign, &failure->symptom, &work.seen_at);
	if (admitted) {
		if (history)
			failure->history = log_copy(history);
		work.finding = finding_new(failure);
		work_on(&work);
	}
	if (takes_turns)
		pthread_mutex_unlock(&campaign->triage_turn);
	failure_free(failure);
	return admitted;
}

bool triage_leftover(struct campaign *campaign, struct reproduction *repro)
{
	struct work work = { .campaign = campaign, .repro = repro };
	struct failure failure;
	struct error error;

	pthread_mutex_lock(&campaign->lock);
	if (campaign->leftovers.count)
		work.pending = campaign->leftovers.items[--campaign->leftovers.count];
	pthread_mutex_unlock(&campaign->lock);
	if (!work.pending)
		return false;

	enum pending_state state =
		pending_load(work.pending, repro, &failure, &work.seen_at, &error);
	if (state == PENDING_LOADED) {
		pthread_mutex_lock(&campaign->lock);
		ledger_readmit(&campaign->ledger, &failure.symptom);
		pthread_mutex_unlock(&campaign->lock);
		work.finding = finding_new(&failure);
		work_on(&work);
		return true;
	}
	if (state == PENDING_EXPLAINED)
		pending_set_aside(campaign, work.pending, "its trace shows no new failure now");
	else if (!reproduction_must_stop(repro))
		salvage_pending(campaign, work.pending, error.message);
	free(work.pending);
	return true;
}
