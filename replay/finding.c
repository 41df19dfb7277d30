#include "replay/finding.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "model/model.h"
#include "replay/emit.h"
#include "replay/show.h"
#include "vm/annotate.h"

enum {
	CRASH_LINES = 60
};

struct finding finding_new(struct sighting *sighting)
{
	struct finding finding = { .best = sighting_copy(sighting) };

	sighting_replace(&finding.original, sighting);
	return finding;
}

void finding_free(struct finding *finding)
{
	sighting_free(&finding->original);
	sighting_free(&finding->best);
	text_free(&finding->reproducer_trouble);
	text_free(&finding->origin);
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
	const struct sighting *best = &finding->best;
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

static void add_field(struct text *out, const char *label, const char *value)
{
	text_add(out, "%-12s", label);
	text_add_plain(out, value);
	text_add(out, "\n");
}

static void report_subject(const struct sighting *best, const struct target *target,
			   struct text *out)
{
	const struct promise *promise = symptom_promise(&best->symptom);

	text_add(out, "%s: ", promise->name);
	text_add_plain(out, best->symptom.title);
	text_add(out, "\n\n");
	add_field(out, "kernel", best->recording.features.release);
	add_field(out, "arch", target->arch);
	if (target->fault)
		add_field(out, "fault", target->fault);
	if (target->append[0])
		add_field(out, "appended", target->append);
	if (best->other.target) {
		text_add(out, "%-12s", "other");
		kernel_describe(&best->other.features, best->other.target, out);
		text_add(out, "\n");
	}
	add_field(out, "promise", promise->promise);
	add_field(out, "source", promise->source);
	if (best->symptom.quirk != NONE) {
		const struct quirk_spec *quirk = &quirk_specs[best->symptom.quirk];

		add_field(out, "known as", quirk->name);
		add_field(out, "effect", quirk->effect);
		add_field(out, "cause", quirk->cause);
	}
	add_field(out, "key", best->symptom.key);
}

static void report_evidence(const struct finding *finding, const struct target *target,
			    struct text *out)
{
	static const char *const shrinking_words[] = {
		[SHRINKING_NOT_BEGUN] = "not minimized",
		[SHRINKING_CUT_SHORT] = "minimizing was cut short",
		[SHRINKING_DONE] = "minimized",
	};
	const char *yes =
		target->is_host ? "yes, on the same boot of the host" : "yes, on a fresh boot";

	add_field(out, "origin", text_string(&finding->origin));
	text_add(out, "%-12s%s: it came back in %u of %u runs\n", "confirmed",
		 finding->is_confirmed ? yes : "no", finding->rate.shown, finding->rate.runs);
	if (finding->culprits.programs.count > 1)
		text_add(out, "%-12sit takes the %zu in culprits.txt%s\n", "programs",
			 finding->culprits.programs.count,
			 finding->needs_culprits ? "; program.txt and repro.c are only the last"
						 : ", which program.txt joins into one");
	text_add(out, "%-12s%zu of the original's %zu, %s\n", "operations",
		 finding->best.recording.program.count, finding_original_size(finding),
		 shrinking_words[finding->shrinking]);
	if (finding->reproducer_rate.runs)
		text_add(out, "%-12sshowed it in %u of %u runs, and could not tell in %u\n",
			 "repro.c", finding->reproducer_rate.shown, finding->reproducer_rate.runs,
			 finding->reproducer_undecided);
	else if (finding->reproducer_trouble.length)
		add_field(out, "repro.c", text_string(&finding->reproducer_trouble));
	else
		add_field(out, "repro.c", "not run");
	if (finding->other_passes.runs)
		text_add(out, "%-12spassed in %u of %u runs on the other kernel\n", "",
			 finding->other_passes.shown, finding->other_passes.runs);
}

static void add_crash_report(const struct sighting *best, struct text *out)
{
	const char *start = text_string(&best->console) + best->crash_offset, *end = start;

	for (int line = 0; line < CRASH_LINES && *end; line++) {
		end = strchrnul(end, '\n');
		end += *end == '\n';
	}
	text_add_bytes(out, start, (size_t)(end - start));
}

void finding_annotate(struct finding *finding, const struct target *target)
{
	struct text report = { 0 };

	if (!finding->best.symptom.is_crash)
		return;
	add_crash_report(&finding->best, &report);
	text_truncate(&finding->annotated_crash, 0);
	crash_annotate(target, text_string(&report), &finding->annotated_crash);
	text_free(&report);
}

static void report_crash(const struct finding *finding, struct text *out)
{
	text_add(out, "\n");
	program_print(&finding->best.recording.program, out);
	text_add(out, "\n%s", text_string(&finding->annotated_crash));
	if (!finding->annotated_crash.length)
		add_crash_report(&finding->best, out);
}

static void report_claim(const struct sighting *best, struct text *out)
{
	const struct recording *recording = &best->recording;

	text_add(out, "\n");
	trace_show(&recording->program, &recording->trace, out);
	if (best->other.target) {
		text_add(out, "\nOn the other kernel:\n");
		trace_show(&recording->program, &best->other.trace, out);
	}
	text_add(out, "\nAt r%u, %s\n", best->claim.op, best->symptom.kind);
	claim_explain(&best->claim, &recording->trace, "    ", out);
}

void finding_report(const struct finding *finding, const struct target *target, struct text *out)
{
	report_subject(&finding->best, target, out);
	report_evidence(finding, target, out);
	if (finding->best.symptom.is_crash)
		report_crash(finding, out);
	else
		report_claim(&finding->best, out);
}

bool save_text(const char *folder, const char *name, struct text *text, struct error *error)
{
	char *path = format("%s/%s", folder, name);
	bool saved = folder_create(folder, error) &&
		     file_write(path, text_string(text), text->length, error);

	free(path);
	text_free(text);
	return saved;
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
	const struct sighting *best = &finding->best;
	const struct text *console =
		best->console.length ? &best->console : &finding->original.console;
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
	finding_report(finding, target, &text);
	return save_text(folder, "report.txt", &text, error) && saved;
}
