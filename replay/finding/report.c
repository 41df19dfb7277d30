/* report.txt: plain ASCII that can be pasted into an email. */
#include <stdlib.h>
#include <string.h>

#include "program/headline.h"
#include "replay/finding/internal.h"
#include "replay/finding/privacy.h"
#include "replay/show.h"
#include "vm/annotate.h"

enum {
	CRASH_LINES = 60,
	UNBREAKABLE_SPACE = 1, /* a byte that no plain text has */
};

/* A field that scripts read stays on one line. */
static void add_line(struct text *out, const char *label, const char *value)
{
	text_add(out, "%-*s", LABEL_WIDTH, label);
	text_add_plain(out, value);
	text_add(out, "\n");
}

void finding_add_field(struct text *out, const char *label, const char *value)
{
	struct text plain = { 0 };

	text_add_plain(&plain, value);
	/* A reader that trims lines would take one that begins with "key" for that field. */
	for (char *at = plain.data; at && (at = strstr(at, " key "));)
		*at = UNBREAKABLE_SPACE;
	text_add(out, "%-*s", LABEL_WIDTH, label);

	size_t start = out->length;
	prose_add_wrapped(out, text_string(&plain), LABEL_WIDTH);
	for (char *at = out->data + start; (at = strchr(at, UNBREAKABLE_SPACE));)
		*at = ' ';
	text_free(&plain);
}

static void report_blame(const struct failure *best, struct text *out)
{
	const struct promise *broken = best->other.broken;
	struct text words = { 0 };

	if (broken) {
		text_add(&words, "the kernel named below breaks %s, and the other keeps it: %s",
			 broken->name, broken->promise);
	} else {
		text_add(&words, "neither kernel breaks a promise that perfidy knows");
	}
	finding_add_field(out, "verdict", words.data);
	text_free(&words);
}

static void report_bug(const struct failure *best, const struct known_bug *bug, struct text *out)
{
	struct text fix = { 0 }, why = { 0 };

	add_line(out, "known as", bug->name);
	finding_add_field(out, "effect", bug->symptom);
	finding_add_field(out, "cause", bug->cause);
	if (bug_print_fix(bug, &fix))
		finding_add_field(out, "fix", fix.data);
	if (best->symptom.returned) {
		bug_print_return(&best->recording.features, bug, &why);
		finding_add_field(out, "back", why.data);
	}
	text_free(&fix);
	text_free(&why);
}

static void report_subject(const struct finding *finding, struct text *out)
{
	const struct failure *best = &finding->best;
	const struct promise *promise = symptom_promise(&best->symptom);

	text_add(out, "%s: %s", promise->name, finding->is_fixed ? "fixed: " : "");
	text_add_plain(out, best->symptom.title);
	text_add(out, "\n\n%s", finding_is_private(finding) ? PRIVATE_FIELD : "");
	finding_add_field(out, "promise", promise->promise);
	finding_add_field(out, "source", promise->source);
	finding_report_numbers(best, out);
	if (best->other.target)
		report_blame(best, out);
	if (symptom_bug(&best->symptom) != NONE)
		report_bug(best, known_bugs[symptom_bug(&best->symptom)], out);
}

static void report_kernel(const struct failure *best, const struct target *target, struct text *out)
{
	add_line(out, "kernel", best->recording.features.release);
	add_line(out, "arch", target->arch);
	if (target->fault)
		add_line(out, "fault", target->fault);
	if (!target->is_host)
		add_line(out, "settings",
			 best->recording.program.is_untuned ? "kernel (its own defaults)"
							    : "tuned (for speed)");
	if (target->append[0])
		add_line(out, "appended", target->append);
	if (best->other.target) {
		text_add(out, "%-*s", LABEL_WIDTH, "other");
		kernel_describe(&best->other.features, best->other.target, out);
		text_add(out, "\n");
	}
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

	/* A finding that is fixed is the baseline's own. */
	finding_add_field(out, finding->is_fixed ? "fixed" : "baseline",
			  finding->baseline.data ?: "none was asked");
	add_line(out, "key", finding->best.symptom.key);
	finding_add_field(out, "origin", text_string(&finding->origin));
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
		add_line(out, "repro.c", text_string(&finding->reproducer_trouble));
	else
		add_line(out, "repro.c", "not run");
	if (finding->other_passes.runs)
		text_add(out, "%-12spassed in %u of %u runs on the other kernel\n", "",
			 finding->other_passes.shown, finding->other_passes.runs);
}

static void add_crash_report(const struct failure *best, struct text *out)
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

/* The kernel's lines begin with a time. Any other is indented, so as not to pass for a field. */
static void quote_console(const char *line, struct text *out)
{
	while (*line) {
		size_t size = strcspn(line, "\n");

		text_add(out, "%s%.*s\n", *line == '[' || !size ? "" : " ", (int)size, line);
		line += size + (line[size] == '\n');
	}
}

static void report_crash(const struct finding *finding, struct text *out)
{
	struct text report = { 0 };

	text_add(out, "\nThe program, in which t0, t1... are tasks and e0, e1... are events:\n\n");
	program_print(&finding->best.recording.program, out);
	text_add(out, "\n" CRASH_HEADING "\n\n");
	add_crash_report(&finding->best, &report);
	quote_console(
		text_string(finding->annotated_crash.length ? &finding->annotated_crash : &report),
		out);
	text_free(&report);
}

static void report_claim(const struct failure *best, struct text *out)
{
	const struct recording *recording = &best->recording;

	text_add(out,
		 "\nWhat happened. t0, t1... are tasks, e0, e1... are events, and times are in\n"
		 "nanoseconds:\n\n");
	trace_show(&recording->program, &recording->trace, out);
	if (best->other.target) {
		text_add(out, "\nOn the other kernel:\n");
		trace_show(&recording->program, &best->other.trace, out);
	}
	text_add(out, "\n" FAILURE_HEADING "%u, %s: %s\n", best->claim.op, best->claim.oracle,
		 claim_headline(&best->claim, &recording->trace));
	claim_explain(&best->claim, &recording->trace, "    ", out);
}

void finding_report_for(const struct finding *finding, const struct target *target,
			const char *folder, struct text *out)
{
	struct text report = { 0 };

	report_subject(finding, &report);
	text_add(&report, "\n");
	report_kernel(&finding->best, target, &report);
	finding_report_setup(finding, target, &report);
	text_add(&report, "\n");
	report_evidence(finding, target, &report);
	finding_report_commands(finding, target, folder, &report);
	if (finding->best.symptom.is_crash)
		report_crash(finding, &report);
	else
		report_claim(&finding->best, &report);
	prose_add_visible(out, report.data, report.length, ASCII_LINES);
	text_free(&report);
}

void finding_report(const struct finding *finding, const struct target *target, struct text *out)
{
	finding_report_for(finding, target, NULL, out);
}

/* The field stands before the key. An older report lacks it. */
bool finding_report_set_baseline(struct text *report, const char *words)
{
	const char *start = text_string(report), *key = strstr(start, "\nkey ");
	const char *old = strstr(start, "\nbaseline ");
	struct text changed = { 0 }, field = { 0 };

	if (!key)
		return false;
	finding_add_field(&field, "baseline", words);
	text_add_bytes(&changed, start, (size_t)((old && old < key ? old : key) + 1 - start));
	prose_add_visible(&changed, field.data, field.length, ASCII_LINES);
	text_add_bytes(&changed, key + 1, report->length - (size_t)(key + 1 - start));
	text_free(&field);
	text_free(report);
	*report = changed;
	return true;
}
