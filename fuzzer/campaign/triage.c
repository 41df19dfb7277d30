#include "fuzzer/campaign/triage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/interrupt.h"
#include "fuzzer/ledger/ledger_json.h"
#include "replay/confirm/confirm.h"
#include "replay/finding/folder.h"

enum {
	MAX_TRIES = 4, /* at a step that a killed guest or a pause has spoilt */
};

struct work {
	const struct campaign *campaign;
	struct reproduction *repro;
	struct finding finding;
	struct milestone seen_at;
	char *pending; /* its folder; NULL if that could not be written */
	uint64_t began;
};

static unsigned disturbances(const struct work *work)
{
	const struct reproduction *repro = work->repro;

	return budget_pauses(work->campaign->budget) + session_kills(repro->session) +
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
	finding->single_try_rate = (struct rate){ 0 };
	reproducer_runs_free(&finding->tried);
	finding_try_reproducer(finding, repro);
	return !finding->tried.trouble.length && finding->tried.rate.shown;
}

/* False if the campaign has ended for want of space. Then the failure is kept as best it can be. */
static bool save_at_once(struct work *work)
{
	const struct campaign *campaign = work->campaign;
	struct failure *original = &work->finding.original;
	const struct target *target = session_target(work->repro->session);
	AUTO(text) text = { 0 };

	work->pending = pending_save(campaign->pending, &work->finding, target, &work->seen_at);
	if (work->pending)
		return true;
	scratch_release_reserve(workspace_scratch(campaign->workspace));
	log_free(&original->history);
	work->pending = pending_save(campaign->pending, &work->finding, target, &work->seen_at);
	if (!work->pending) {
		text_add_plain(&text, original->symptom.kind);
		text_add(&text, "\n");
		program_print(&original->recording.program, &text);
		workspace_say(campaign->workspace, "not saved: %s", text.data);
	}
	return false;
}

/* Leaves it to a later run: in pending/, or failing that as a program to be run again. */
static void put_off(const struct work *work)
{
	findings_put_off(work->campaign->findings, &work->finding.original.symptom,
			 clock_now() - work->began);
	if (!work->pending && work->seen_at.number != UNNUMBERED)
		counts_owe_number(work->campaign->counts, work->seen_at.number);
}

static struct answer ask_baseline(const struct work *work, const struct session *model)
{
	const struct finding *finding = &work->finding;
	AUTO(log) alone = { 0 };

	/* It has run on both all along. */
	if (symptom_is_difference(&finding->best.symptom))
		return (struct answer){ .kind = ANSWER_PASSES, .rate = { 0, finding->rate.runs } };
	log_add_program(&alone, &finding->best.recording.program);
	budget_note(work->campaign->budget, ASKING_THE_BASELINE, 1);

	struct answer answer =
		baseline_ask(model, finding->needs_culprits ? &finding->culprits : &alone,
			     &finding->best.symptom, finding->rate);
	budget_note(work->campaign->budget, ASKING_THE_BASELINE, -1);
	return answer;
}

static struct entry entry_for(struct work *work, const struct target *target)
{
	const struct campaign *campaign = work->campaign;
	const struct session *baseline = work->repro->other ?: guests_baseline(campaign->guests);

	finding_annotate(&work->finding, target);

	json_auto_t *described = finding_describe(&work->finding, target, NULL);
	struct entry entry = entry_of(described, &work->finding.best.symptom);

	entry.name = symptom_name(&entry.symptom);
	entry.is_expected = expected_has(&campaign->goal.known, &entry.symptom);
	entry.is_of_other = work->repro->is_turned;
	entry.seen_after = work->seen_at.time;
	entry.programs_until_seen = work->seen_at.programs;
	if (baseline && entry.is_confirmed && !entry.is_expected)
		entry.answer = ask_baseline(work, baseline);
	entry.saved_after = budget_usage(campaign->budget).time;
	return entry;
}

static void file_away(struct work *work)
{
	const struct campaign *campaign = work->campaign;
	struct filing filing = {
		.finding = &work->finding,
		.target = session_target(work->repro->session),
		.baseline = guests_describe_baseline(
			campaign->guests, work->repro->is_turned ? SIDE_OTHER : SIDE_FIRST),
	};

	if (!findings_know(campaign->findings, &work->finding))
		filing.entry = entry_for(work, filing.target);
	filing.time_spent = clock_now() - work->began;
	if (findings_file(campaign->findings, &filing))
		pending_remove(campaign->pending, work->pending);
	else
		put_off(work);
	json_decref(filing.baseline);
	free(filing.entry.name);
}

/* Files a folder of pending/ as it is, since the work on it cannot go on. */
static void salvage(const struct campaign *campaign, const char *folder, const char *reason)
{
	const struct session *model = guests_baseline(campaign->guests);
	struct entry entry;

	if (!entry_load(&entry, folder)) {
		pending_set_aside(campaign->pending, folder, reason);
		return;
	}
	free(entry.name);
	entry.name = symptom_name(&entry.symptom);
	entry.is_expected = expected_has(&campaign->goal.known, &entry.symptom);
	if (model && entry.is_confirmed && !entry.is_expected)
		entry.answer = baseline_ask_folder(model, folder, &entry.symptom, entry.rate);
	entry.saved_after = budget_usage(campaign->budget).time;

	json_auto_t *baseline = guests_describe_baseline(campaign->guests, SIDE_FIRST);
	if (!findings_adopt(campaign->findings, folder, &entry, baseline)) {
		pending_set_aside(campaign->pending, folder, "it adds nothing to the saved ones");
	} else if (!folder_exists(folder)) {
		workspace_say(campaign->workspace, "    kept as it was: %s\n", reason);
		pending_remove(campaign->pending, folder);
	}
	free(entry.name);
}

static bool was_confirmed(const char *folder)
{
	json_auto_t *finding = finding_load(folder, NULL);

	return json_flag_at(finding, "confirmed");
}

static void tell_origin(const struct campaign *campaign, uint64_t number, struct text *origin)
{
	if (number == UNNUMBERED)
		text_add(origin, "a built-in program, or work on an earlier failure");
	else if (campaign->given)
		text_add(origin, "%s", campaign->given[number].path);
	else
		text_add(origin, "program %" PRIu64 " of seed %" PRIu64, number,
			 campaign->options.seed);
}

static void work_on(struct work *work, struct failure *failure)
{
	const struct campaign *campaign = work->campaign;
	struct finding *finding = &work->finding;
	struct reproduction *repro = work->repro;

	budget_note(campaign->budget, MINIMIZING, 1);
	work->began = clock_now();
	*finding = finding_new(failure);
	tell_origin(campaign, work->seen_at.number, &finding->origin);

	bool can_go_on = work->pending || save_at_once(work);
	session_flush(repro->session);
	if (!interrupted())
		reproduction_keep_console(repro, &finding->original);
	if (can_go_on)
		insist(work, confirm);
	if (finding->is_confirmed) {
		pending_update(campaign->pending, work->pending, finding,
			       session_target(repro->session), &work->seen_at);
		insist(work, shrink);
		mark_side(repro, &finding->best.symptom);
		if (!findings_know(campaign->findings, finding))
			insist(work, try_reproducer);
	}
	mark_side(repro, &finding->best.symptom);
	if (!can_go_on || (!finding->is_confirmed && reproduction_must_stop(repro) &&
			   campaign_can_resume(campaign))) {
		put_off(work);
	} else if (!finding->is_confirmed && was_confirmed(work->pending)) {
		/* By an earlier run. It may be rare, or need the former kernel. */
		put_off(work);
		salvage(campaign, work->pending, "it did not come back this time");
	} else {
		file_away(work);
	}
	finding_free(finding);
	budget_note(campaign->budget, MINIMIZING, -1);
}

bool triage(const struct campaign *campaign, struct reproduction *repro, struct failure *failure,
	    const struct log *history, uint64_t number)
{
	/* With --stop-on-finding, one job triages at a time. */
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	struct work work = { .campaign = campaign,
			     .repro = repro,
			     .seen_at = { number, budget_usage(campaign->budget).time,
					  counts_add(campaign->counts, COUNTER_PROGRAMS, 0) } };

	mark_side(repro, &failure->symptom);
	if (campaign->goal.stops_on_finding)
		pthread_mutex_lock(&turn);

	bool admitted = findings_admit(campaign->findings, &failure->symptom,
				       budget_usage(campaign->budget).job_time);
	if (admitted) {
		if (history)
			failure->history = log_copy(history);
		work_on(&work, failure);
	}
	if (campaign->goal.stops_on_finding)
		pthread_mutex_unlock(&turn);
	failure_free(failure);
	free(work.pending);
	return admitted;
}

bool triage_leftover(const struct campaign *campaign, struct reproduction *repro)
{
	struct work work = { .campaign = campaign,
			     .repro = repro,
			     .pending = pending_take_leftover(campaign->pending) };
	struct failure failure;
	struct error error;

	if (!work.pending)
		return false;

	enum pending_state state =
		pending_load(work.pending, repro, &failure, &work.seen_at, &error);
	if (state == PENDING_LOADED) {
		findings_readmit(campaign->findings, &failure.symptom);
		work_on(&work, &failure);
	} else if (state == PENDING_EXPLAINED) {
		pending_set_aside(campaign->pending, work.pending,
				  "its trace shows no new failure now");
	} else if (!reproduction_must_stop(repro)) {
		salvage(campaign, work.pending, error.message);
	}
	free(work.pending);
	return true;
}
