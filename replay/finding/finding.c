#include "replay/finding/finding.h"

#include <string.h>

#include "replay/emit/emit.h"
#include "replay/finding/kernel.h"
#include "vm/annotate.h"

enum {
	CRASH_LINES = 60,
	UNHELD_RUNS = 5000, /* more than the time allows under emulation */
};

struct finding finding_new(struct failure *failure)
{
	struct finding finding = { .best = failure_copy(failure) };

	failure_replace(&finding.original, failure);
	return finding;
}

void finding_free(struct finding *finding)
{
	failure_free(&finding->original);
	failure_free(&finding->best);
	reproducer_runs_free(&finding->tried);
	text_free(&finding->origin);
	text_free(&finding->annotated_crash);
	log_free(&finding->culprits);
}

void finding_print_crash(const struct finding *finding, struct text *out)
{
	const char *start = text_string(&finding->best.console) + finding->best.crash_offset,
		   *end = start;

	for (int line = 0; line < CRASH_LINES && *end; line++) {
		end = strchrnul(end, '\n');
		end += *end == '\n';
	}
	if (finding->annotated_crash.length)
		text_add(out, "%s", finding->annotated_crash.data);
	else
		text_add_bytes(out, start, (size_t)(end - start));
}

void finding_annotate(struct finding *finding, const struct target *target)
{
	AUTO(text) report = { 0 };

	if (!finding->best.symptom.is_crash)
		return;
	text_truncate(&finding->annotated_crash, 0);
	finding_print_crash(finding, &report);
	crash_annotate(target, text_string(&report), &finding->annotated_crash);
}

/* A loop adds lines, so a wrong result that mostly shows gets one only if need be. */
static unsigned runs_to_show(const struct finding *finding)
{
	double share = MIN(rate_share(finding->rate), rate_share(finding->single_try_rate));
	bool repeats = !rate_is_steady(finding->single_try_rate) ||
		       (finding->best.symptom.is_crash ? share < 1 : share <= 0.5);

	return repeats ? (unsigned)(1 / share) + 1 : 0;
}

void finding_emit(const struct finding *finding, struct text *out)
{
	const struct failure *best = &finding->best;
	bool is_crash = best->symptom.is_crash;
	AUTO(text) title = { 0 };
	struct reproducer reproducer = {
		.features = &best->recording.features,
		.program = &best->recording.program,
		.trace = is_crash ? NULL : &best->recording.trace,
		.is_crash = is_crash,
		.is_difference = best->other.target != NULL,
		.claims = &best->claim,
		.claim_count = !is_crash,
		.runs_to_show = finding->longest_delay ? UNHELD_RUNS : runs_to_show(finding),
		.longest_delay = finding->longest_delay,
	};

	text_add(&title, "%s", best->symptom.title);
	if (best->other.target) {
		text_add(&title, ". The other is Linux ");
		kernel_describe(&best->other.features, best->other.target, &title);
		text_add(&title, "; this one fails");
	}
	reproducer.title = text_string(&title);
	emit_c(&reproducer, out);
}
