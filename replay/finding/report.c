#include "replay/finding/report.h"

#include <inttypes.h>
#include <string.h>

#include "base/prose.h"
#include "program/program.h"
#include "replay/finding/commands.h"
#include "replay/finding/kernel.h"
#include "replay/finding/privacy.h"

enum {
	UNBREAKABLE_SPACE = 1 /* a byte that no plain text has */
};

/* A field that scripts read stays on one line. An empty one is left out. */
static void add_line(struct text *out, const char *label, const char *value)
{
	if (!*value)
		return;
	text_add(out, "%-*s", LABEL_WIDTH, label);
	text_add_plain(out, value);
	text_add(out, "\n");
}

static PRINTF_LIKE(3) void add_field(struct text *out, const char *label, const char *pattern, ...)
{
	AUTO(text) value = { 0 }, plain = { 0 };
	va_list arguments;

	va_start(arguments, pattern);
	text_add_list(&value, pattern, arguments);
	va_end(arguments);
	text_add_plain(&plain, text_string(&value));
	/* A reader that trims lines would take one that begins with "key" for that field. */
	for (char *at = plain.data; at && (at = strstr(at, " key "));)
		*at = UNBREAKABLE_SPACE;
	text_add(out, "%-*s", LABEL_WIDTH, label);

	size_t start = out->length;
	prose_add_wrapped(out, text_string(&plain), LABEL_WIDTH);
	for (char *at = out->data + start; (at = strchr(at, UNBREAKABLE_SPACE));)
		*at = ' ';
}

/* Under its own key, if it is there. */
static void add_detail(struct text *out, const json_t *details, const char *key)
{
	if (json_is_string(json_at(details, key)))
		add_field(out, key, "%s", json_string_at(details, key));
}

static void report_subject(const json_t *finding, const json_t *details, struct text *out)
{
	const char *label = "where", *op;
	json_t *words;

	text_add_plain(out, json_string_at(finding, "oracle"));
	text_add(out, ": %s", json_says(finding, "label", "fixed") ? "fixed: " : "");
	text_add_plain(out, json_string_at(finding, "title"));
	text_add(out, "\n\n");
	if (json_flag_at(finding, "private")) {
		add_line(out, "private", PRIVATE_REASON ":");
		add_line(out, "", "tell security@kernel.org, and publish no reproducer");
	}
	add_detail(out, details, "promise");
	add_detail(out, details, "source");
	add_detail(out, details, "expected");
	add_detail(out, details, "seen");
	json_object_foreach(json_at(details, "where"), op, words) {
		add_field(out, label, "%s is \"%s\"", op, json_string_value(words) ?: "");
		label = "";
	}
	add_detail(out, details, "window");
	add_detail(out, details, "verdict");
	add_line(out, "known as",
		 json_string_at(finding,
				*json_string_at(finding, "returned") ? "returned" : "quirk"));
	add_detail(out, details, "effect");
	add_detail(out, details, "cause");
	add_detail(out, details, "fix");
	add_detail(out, details, "back");
}

static void report_kernel(const json_t *finding, const json_t *details, struct text *out)
{
	AUTO(text) other = { 0 };

	add_line(out, "kernel", json_string_at(details, "kernel"));
	add_line(out, "arch", json_string_at(details, "arch"));
	add_line(out, "fault", json_string_at(details, "fault"));
	if (!json_flag_at(details, "host"))
		add_line(out, "settings",
			 json_says(finding, "settings", settings_name(true))
				 ? "kernel (its own defaults)"
				 : "tuned (for speed)");
	add_line(out, "appended", json_string_at(details, "append"));
	if (json_at(details, "other"))
		kernel_describe_json(json_at(details, "other"), &other);
	add_line(out, "other", text_string(&other));
	add_detail(out, details, "build");
	add_detail(out, details, "config");
	if (*json_string_at(details, "config_origin"))
		add_field(out, "", "(all of it is in kernel.config, from %s)",
			  json_string_at(details, "config_origin"));
	else if (!*json_string_at(details, "config"))
		add_field(out, "config",
			  "unknown: the image has no IKCONFIG, and no .config is near it");
	add_detail(out, details, "machine");
	add_detail(out, details, "cmdline");
}

void finding_print_answer(const json_t *finding, struct text *out)
{
	struct rate rate = json_rate_at(finding, "baseline");

	if (!json_is_object(json_at(finding, "baseline")))
		text_add(out, "has not been asked");
	else if (*json_string_at(finding, "baseline.reason"))
		text_add(out, "cannot tell: %s", json_string_at(finding, "baseline.reason"));
	else if (rate.shown)
		text_add(out, "showed it too, in %u of %u runs", rate.shown, rate.runs);
	else
		text_add(out, "did not show it in %u runs", rate.runs);
}

static void report_baseline(const json_t *finding, const json_t *baseline, struct text *out)
{
	AUTO(text) words = { 0 };

	if (!json_is_object(baseline) && json_is_object(json_at(finding, "baseline"))) {
		finding_print_answer(finding, &words);
	} else if (!json_is_object(baseline)) {
		text_add(&words, "%s", json_string_value(baseline) ?: "none was asked");
	} else if (json_flag_at(baseline, "stored")) {
		text_add(&words, "only the profile of %s, which cannot be run",
			 json_string_at(baseline, "kernel"));
	} else {
		text_add(&words,
			 json_flag_at(finding, "of_other_kernel") ? "the kernel under test, " : "");
		kernel_describe_json(baseline, &words);
		text_add(&words, ", ");
		finding_print_answer(finding, &words);
	}
	/* A finding that is fixed is the baseline's own. */
	add_field(out, json_says(finding, "label", "fixed") ? "fixed" : "baseline", "%s",
		  words.data);
}

static void report_evidence(const json_t *finding, const json_t *details, struct text *out)
{
	struct rate rate = json_rate_at(finding, "program_rate");
	struct rate reproducer = json_rate_at(finding, "reproducer_rate");
	struct rate other = json_rate_at(details, "other_passes");
	const char *yes = json_flag_at(details, "host") ? "yes, on the same boot of the host"
							: "yes, on a fresh boot";
	const char *unfinished =
		json_flag_at(details, "cut_short") ? "minimizing was cut short" : "not minimized";

	report_baseline(finding, json_at(details, "baseline"), out);
	add_line(out, "key", json_string_at(finding, "key"));
	add_detail(out, details, "origin");
	text_add(out, "%-12s%s: it came back in %u of %u runs\n", "confirmed",
		 json_flag_at(finding, "confirmed") ? yes : "no", rate.shown, rate.runs);
	if (json_count_at(details, "culprits") > 1)
		text_add(out, "%-12sit takes the %" PRIu64 " in culprits.txt%s\n", "programs",
			 json_count_at(details, "culprits"),
			 json_flag_at(details, "needs_culprits")
				 ? "; program.txt and repro.c are only the last"
				 : ", which program.txt joins into one");
	text_add(out, "%-12s%" PRIu64 " of the original's %" PRIu64 ", %s\n", "operations",
		 json_count_at(finding, "operations"),
		 json_count_at(finding, "original_operations"),
		 json_flag_at(finding, "minimized") ? "minimized" : unfinished);
	if (reproducer.runs)
		text_add(out,
			 "%-12sshowed it in %u of %u runs, and could not tell in %" PRIu64 "\n",
			 "repro.c", reproducer.shown, reproducer.runs,
			 json_count_at(details, "reproducer_undecided"));
	else
		add_line(out, "repro.c",
			 json_string_value(json_at(details, "reproducer_trouble")) ?: "not run");
	if (other.runs)
		text_add(out, "%-12spassed in %u of %u runs on the other kernel\n", "", other.shown,
			 other.runs);
}

static void report_crash(const json_t *details, struct text *out)
{
	text_add(out,
		 "\nThe program, in which t0, t1... are tasks and e0, e1... are events:\n\n%s"
		 "\nThe kernel's report:\n\n",
		 json_string_at(details, "program"));
	/* The kernel's lines begin with a time. Any other is indented, so as not to pass for a
	 * field. */
	for (const char *line = json_string_at(details, "crash"); *line;) {
		size_t size = strcspn(line, "\n");

		text_add(out, "%s%.*s\n", strchr("[ \n", *line) ? "" : " ", (int)size, line);
		line += size + (line[size] == '\n');
	}
}

void finding_report(const json_t *finding, struct text *out)
{
	const json_t *details = json_at(finding, "details");
	AUTO(text) report = { 0 };

	report_subject(finding, details, &report);
	text_add(&report, "\n");
	report_kernel(finding, details, &report);
	text_add(&report, "\n");
	report_evidence(finding, details, &report);
	finding_print_commands(finding, &report);
	if (json_at(details, "program"))
		report_crash(details, &report);
	else
		text_add(
			&report,
			"\nWhat happened. t0, t1... are tasks, e0, e1... are events, and times are in\n"
			"nanoseconds:\n\n%s",
			json_string_at(details, "trace"));
	prose_add_visible(out, report.data, report.length, ASCII_LINES);
}
