#include "fuzzer/campaign/revisit.h"

#include "fuzzer/campaign/shelves.h"
#include "fuzzer/ledger/ledger_json.h"
#include "replay/confirm/confirm.h"

static bool was_cut_short(const char *folder)
{
	json_auto_t *finding = finding_load(folder, NULL);

	return json_flag_at(finding, "details.cut_short") && !json_at(finding, "details.other");
}

static bool minimize_further(const char *folder, struct reproduction *repro,
			     struct finding *finding)
{
	struct milestone seen_at;
	struct failure failure;
	struct error ignored; /* it stays as it is, and its report says so */

	if (!was_cut_short(folder) ||
	    pending_load(folder, repro, &failure, &seen_at, &ignored) != PENDING_LOADED)
		return false;
	log_free(&failure.history);
	*finding = finding_new(&failure);
	finding_confirm(finding, repro);
	if (!finding->is_confirmed)
		return false;
	finding_minimize(finding, repro);
	if (finding->shrinking != SHRINKING_DONE &&
	    finding->best.recording.program.count >= finding->original.recording.program.count)
		return false;
	finding_try_reproducer(finding, repro);
	return true;
}

bool revisit_finding(const struct campaign *campaign, struct reproduction *repro)
{
	size_t index;
	AUTO_FREE char *folder = findings_take_unfinished(
		campaign->findings, budget_usage(campaign->budget).job_time, &index);
	const struct target *target = session_target(repro->session);
	AUTO(finding) finding = { 0 };
	uint64_t began = clock_now();
	struct entry better = { 0 };

	if (!folder)
		return false;
	budget_note(campaign->budget, MINIMIZING, 1);
	session_flush(repro->session);
	if (minimize_further(folder, repro, &finding)) {
		finding_annotate(&finding, target);

		json_t *described = finding_describe(&finding, target, folder);
		better = entry_of(described, &finding.best.symptom);
		shelves_improve(campaign->workspace, folder, &finding, described);
	}
	findings_restate(campaign->findings, index, better.is_confirmed ? &better : NULL,
			 clock_now() - began);
	budget_note(campaign->budget, MINIMIZING, -1);
	return true;
}
