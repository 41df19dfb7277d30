/* The report on a terminal. */
#include <string.h>

#include "base/prose.h"
#include "fuzzer/report/report.h"
#include "fuzzer/store/summary_checked.h"
#include "fuzzer/terminal.h"

enum {
	LABEL_COLUMN = 14,
	KNOWN_BUGS_SHOWN = 5,
};

struct printer {
	struct text *out;
	bool has_colours;
};

static void add_visible(struct text *out, const char *foreign)
{
	prose_add_visible(out, foreign, strlen(foreign), UNICODE_LINE);
}

static void print_line(const struct printer *printer, const char *colour, const char *words)
{
	if (printer->has_colours)
		text_add(printer->out, "%s", colour);
	add_visible(printer->out, words);
	text_add(printer->out, printer->has_colours ? PLAIN "\n" : "\n");
}

/* The colour goes on after wrapping, since it takes no room. */
static void print_note(const struct printer *printer, const char *colour, int indent,
		       const char *label, const char *words)
{
	AUTO(text) visible = { 0 }, lines = { 0 };

	add_visible(&visible, words);
	text_add(&lines, "%*s%-*s ", indent, "", LABEL_COLUMN - 1, label);
	prose_add_wrapped(&lines, text_string(&visible), (size_t)indent + LABEL_COLUMN);
	if (colour && printer->has_colours)
		text_add(printer->out, "%s%.*s" PLAIN "\n", colour, (int)lines.length - 1,
			 lines.data);
	else
		text_add(printer->out, "%s", lines.data);
}

/* Frees them. */
static void print_notes(const struct printer *printer, const char *colour, int indent,
			struct notes notes)
{
	for_each(note, &notes)
		print_note(printer, colour, indent, note->label, text_string(&note->words));
	notes_free(&notes);
}

static void print_heading(const struct printer *printer, const char *heading, size_t count)
{
	AUTO_FREE char *words = format("%s (%zu)", heading, count);

	text_add(printer->out, "\n");
	print_line(printer, BOLD, words);
}

static void print_finding(const struct printer *printer, const struct saved_finding *finding)
{
	static const char *const fields[] = { "promise", "expected", "seen" };
	bool is_new = finding->standing == STANDING_NEW;
	AUTO_FREE char *circumstances = report_circumstances(finding);
	AUTO_FREE char *title = format("  %s: %s", json_string_at(finding->entry, "oracle"),
				       json_string_at(finding->entry, "title"));

	print_line(printer, is_new ? RED : "", title);
	if (saved_is_private(finding))
		print_note(printer, YELLOW, 4, "private", PRIVATE_REASON);
	if (circumstances)
		print_note(printer, NULL, 4, "case", circumstances);
	for_each_in_array(key, fields)
		if (is_new && !saved_is_private(finding) && *json_string_at(finding->details, *key))
			print_note(printer, NULL, 4, *key, json_string_at(finding->details, *key));
	if (is_new)
		print_notes(printer, NULL, 4, report_evidence(finding));
	if (finding->folder) {
		text_add(printer->out, "    ");
		add_visible(printer->out, finding->folder);
		text_add(printer->out, "\n");
	}
}

static void print_findings(const struct printer *printer, const struct results *results,
			   enum standing standing, size_t others)
{
	size_t count = results_count(results, standing) + others;

	if (count)
		print_heading(printer, standing_specs[standing].heading, count);
	for_each(finding, &results->findings)
		if (finding->standing == standing)
			print_finding(printer, finding);
}

static void print_known(const struct printer *printer, const struct results *results)
{
	AUTO_FREE struct ranking bugs = report_ranking(json_at(results->summary, "known"));
	AUTO(text) list = { 0 };

	print_findings(printer, results, STANDING_KNOWN, bugs.count);
	for (size_t i = 0; i < MIN(bugs.count, KNOWN_BUGS_SHOWN); i++)
		text_add(&list, "%s%s (%s)", i ? ", " : "", bugs.items[i].name,
			 spell_count(bugs.items[i].count).text);
	if (bugs.count > KNOWN_BUGS_SHOWN)
		text_add(&list, ", and %zu more", bugs.count - KNOWN_BUGS_SHOWN);
	if (bugs.count)
		print_note(printer, NULL, 2, "kernel bugs", list.data);
}

static void print_fixed(const struct printer *printer, const json_t *fixed)
{
	if (json_array_size(fixed))
		print_heading(printer, "Fixed", json_array_size(fixed));
	for_each_item(bug, fixed) {
		AUTO_FREE char *words = format("  %s: %s", json_string_at(bug, "name"),
					       json_string_at(bug, "title"));

		print_line(printer, GREEN, words);
	}
}

enum exit_status report_show(const struct results *results)
{
	static const char *const moods[] = {
		[MOOD_GOOD] = BOLD GREEN, [MOOD_DOUBTFUL] = BOLD YELLOW, [MOOD_BAD] = BOLD RED
	};
	AUTO(text) text = { 0 };
	const struct printer printer = { &text,
					 terminal_redraws(stdout) && terminal_allows_colours() };
	struct notes skips = report_skips(results);

	print_line(&printer, moods[report_mood(results)], report_verdict(results).text);
	print_notes(&printer, YELLOW, 2, report_warnings(results));
	print_notes(&printer, NULL, 2, report_setting(results));
	print_notes(&printer, NULL, 2, report_totals(results));
	print_findings(&printer, results, STANDING_NEW, 0);
	print_findings(&printer, results, STANDING_ALREADY_THERE, 0);
	print_known(&printer, results);
	print_fixed(&printer, json_at(results->summary, "fixed"));
	for (enum standing rest = STANDING_FIXED; rest < STANDINGS; rest++)
		print_findings(&printer, results, rest, 0);
	if (skips.count)
		print_heading(&printer, "Skipped", skips.count);
	print_notes(&printer, NULL, 2, skips);
	fputs(text.data, stdout);
	if (results_count(results, STANDING_NEW) ||
	    *json_string_at(results->summary, "until_found"))
		return STATUS_FINDING;
	if (results->summary_is_damaged)
		return STATUS_BAD_INPUT;
	return !*json_string_at(results->summary, "error") &&
			       summary_has_checked(results->summary, NULL)
		       ? STATUS_CLEAN
		       : STATUS_NO_TARGET;
}
