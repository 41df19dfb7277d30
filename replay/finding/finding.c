#include "replay/finding/finding.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "model/model.h"
#include "replay/emit/emit.h"
#include "replay/finding/internal.h"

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
	text_free(&finding->reproducer_trouble);
	text_free(&finding->origin);
	text_free(&finding->baseline);
	text_free(&finding->annotated_crash);
	log_free(&finding->culprits);
}

size_t finding_original_size(const struct finding *finding)
{
	return finding->input_size ?: finding->culprits.op_count ?: finding->original.recording.program.count;
}

void kernel_describe(const struct features *features, const struct target *target, struct text *out)
{
	text_add_plain(out, features->release);
	text_add(out, ", %s", target->arch);
	if (target->fault) {
		text_add(out, ", fault ");
		text_add_plain(out, target->fault);
	}
	if (target->is_host)
		text_add(out, ", the host's own");
	if (target->is_untuned)
		text_add(out, ", the kernel's own settings");
	if (target->append[0]) {
		text_add(out, ", with ");
		text_add_plain(out, target->append);
	}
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
	struct trace predicted = { 0 };
	struct text title = { 0 };
	struct reproducer reproducer = {
		.features = &best->recording.features,
		.program = &best->recording.program,
		.trace = is_crash ? &predicted : &best->recording.trace,
		.is_crash = is_crash,
		.claims = &best->claim,
		.claim_count = !is_crash,
		.runs_to_show = runs_to_show(finding),
	};

	if (is_crash)
		predicted = model_predict(reproducer.features, reproducer.program);
	text_add(&title, "%s", best->symptom.title);
	if (best->other.target) {
		text_add(&title, ". The other is Linux ");
		kernel_describe(&best->other.features, best->other.target, &title);
		text_add(&title, "; this one fails");
	}
	reproducer.title = text_string(&title);
	emit_c(&reproducer, out);
	text_free(&title);
	trace_free(&predicted);
}

static bool save_log(const char *folder, const char *name, const struct log *log,
		     struct error *error)
{
	struct text text = { 0 };

	log_print(log, &text);
	return !log->op_count || save_text(folder, name, &text, error);
}

/* What cannot be made again comes first, and the report last: it marks the folder complete. */
bool finding_save(const struct finding *finding, const struct target *target, const char *folder,
		  struct error *error)
{
	const struct failure *best = &finding->best;
	const struct text *console = finding_console(finding);
	struct text text = { 0 };
	bool saved;

	program_print(&finding->original.recording.program, &text);
	saved = save_text(folder, "original.txt", &text, error);
	saved &= save_log(folder, "log.txt", &finding->original.history, error);
	if (finding->culprits.programs.count > 1)
		saved &= save_log(folder, "culprits.txt", &finding->culprits, error);
	if (!best->symptom.is_crash) {
		recording_print(&best->recording, &text);
		saved &= save_text(folder, "trace.txt", &text, error);
	}
	if (best->other.target) {
		recording_print(&(struct recording){ best->other.features, best->recording.program,
						     best->other.trace },
				&text);
		saved &= save_text(folder, "other-trace.txt", &text, error);
	}
	text_add_bytes(&text, text_string(console), console->length);
	saved &= save_text(folder, "console.log", &text, error);
	program_print(&best->recording.program, &text);
	saved &= save_text(folder, "program.txt", &text, error);
	finding_emit(finding, &text);
	saved &= save_text(folder, "repro.c", &text, error);
	finding_add_config(finding, target, &text);
	if (text.length)
		saved &= save_text(folder, "kernel.config", &text, error);
	finding_report_for(finding, target, folder, &text);
	return save_text(folder, REPORT_FILE, &text, error) && saved;
}
