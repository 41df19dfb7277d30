#include "fuzzer/regress/evidence.h"

#include "base/file.h"
#include "replay/finding/folder.h"
#include "replay/finding/privacy.h"

static bool trial_is_private(const struct trial *trial)
{
	bool is_private = trial->test->private_title && trial->failures.count;

	for_each(shown, &trial->failures)
		is_private = is_private || failure_is_private(&shown->failure);
	return is_private;
}

/* The results are made to be published, and all failures of a test share its program. */
static void withhold(struct test_result *result, const struct trial *trial, bool is_saved)
{
	text_truncate(&result->details, 0);
	for_each(shown, &trial->failures) {
		symptom_describe(&shown->failure.symptom, &result->details);
		text_add(&result->details, "\n");
	}
	text_add(&result->details, "Private: " PRIVATE_REASON ".%s\n",
		 is_saved ? "" : " --out DIR saves the evidence.");
}

static bool has_private_test(const struct tests *tests)
{
	for_each(test, tests)
		if (test->private_title)
			return true;
	return false;
}

void evidence_handle(const struct regression *regression, const struct trial *trial,
		     const struct trial *baseline, struct test_result *result)
{
	const struct target *target = session_target(trial->session);
	const char *out = regression->options->out;
	bool is_private = trial_is_private(trial) || (baseline && trial_is_private(baseline));

	if (is_private)
		withhold(result, trial, out);
	for_each(shown, &trial->failures) {
		if (!out || (shown->failure.symptom.bug != NONE && result->grade != GRADE_FAIL))
			continue;

		AUTO_FREE char *name = symptom_name(&shown->failure.symptom);
		/* By number too, since tests of different folders may share a name. */
		AUTO_FREE char *wanted = format("%s/%s%td-%s", out, is_private ? "private-" : "",
						trial->test - regression->tests.items + 1, name);
		AUTO_FREE char *folder = path_unused(wanted, "");
		struct failure failure = failure_copy(&shown->failure);
		AUTO(finding) finding = finding_new(&failure);
		json_auto_t *more = json_object();
		struct text told = { 0 };
		struct error error;

		/* Its guest may have run that test too. */
		if (!is_private && has_private_test(&regression->tests))
			log_free(&finding.original.history);
		finding.best.recording.program.is_untuned =
			finding.original.recording.program.is_untuned = target_is_untuned(
				target, finding.best.recording.program.is_untuned);
		text_add(&finding.origin, "the regression test %s", trial->test->name);
		if (baseline)
			trial_tell_of(baseline, &shown->failure.symptom, &told);
		json_put_at(more, "details.baseline", field_text(&told));
		if (finding_save(&finding, target, more, folder, &error))
			text_add(&result->details, "saved in %s\n", folder);
		else
			text_add(&result->details, "not saved: %s\n", error.message);
	}
}
