#include "vm/crash_file.h"

#include <string.h>

#include "base/lines.h"
#include "vm/console.h"
#include "vm/saved_log.h"

enum {
	MAX_CLOSING_LINES = 120, /* after the stack trace, as where KASAN's object was freed */
};

struct search {
	struct text *report;	 /* from the headline's opening line on */
	size_t report_lines;	 /* in it, before the headline or from it on */
	size_t headline_number;	 /* in the file; 0 while there is no report */
	size_t dismissed_number; /* likewise, of the last report that does not count */
	bool is_cut, has_lost_last_line;
};

static void forget_report(struct search *search)
{
	search->dismissed_number = search->headline_number ?: search->dismissed_number;
	search->headline_number = search->report_lines = 0;
	text_truncate(search->report, 0);
}

static bool ends_boot(const char *line)
{
	return klog_matches(line, "Run /* as init process") || strcmp(line, CONSOLE_BOOT_NOTE) == 0;
}

static bool is_dismissal(const struct search *search, const char *line)
{
	return ends_boot(line) ||
	       (search->report_lines == 1 && strcmp(line, CONSOLE_PAUSE_NOTE) == 0);
}

/* False once the rest of the file cannot matter. */
static bool take_line(struct search *search, const struct klog_reader *reader, size_t number)
{
	const char *line = reader->line;
	bool is_kept = search->report_lines && search->report_lines <= MAX_OPENING_LINES;

	if (is_dismissal(search, line)) {
		forget_report(search);
		return true;
	}
	if (search->headline_number) {
		if (starts_with(line, "Linux version "))
			return false;
		is_kept = search->report_lines <= MAX_REPORT_LINES;
	} else if (crash_is_headline(line) && !starts_with(line, "Subject:")) {
		if (!is_kept)
			forget_report(search);
		search->headline_number = number;
		search->report_lines = 0;
		is_kept = true;
	} else if (crash_is_opening(line) || !is_kept) {
		forget_report(search);
		is_kept = crash_is_opening(line);
	}

	if (is_kept) {
		if (*reader->caller)
			text_add(search->report, "[%6s] ", reader->caller);
		text_add(search->report, "%s\n", line);
		search->report_lines++;
	}
	return true;
}

/* A line without its end may have been cut, or only pasted that way. */
static bool may_mislead(const struct saved_line *saved, const char *line)
{
	return saved->is_cut && !frames_find(line) && !starts_with(line, "</TASK>") &&
	       !ends_with(line, "]---");
}

static void search_lines(struct search *search, struct lines *lines)
{
	AUTO(saved_log) log = { .lines = lines };

	for (const struct saved_line *saved; (saved = saved_log_next(&log));) {
		struct klog_reader reader = { .text = saved->text.data,
					      .length = saved->text.length };

		search->is_cut = saved->is_cut;
		while (klog_next_line(&reader)) {
			if (reader.start == 0)
				memcpy(reader.caller, saved->caller, CALLER_SIZE);
			search->has_lost_last_line = may_mislead(saved, reader.line);
			if (!search->has_lost_last_line &&
			    !take_line(search, &reader, saved->number))
				return;
		}
	}
}

/* Up to the line that closes the report, or failing that to the end of its stack trace. */
static size_t report_length(const struct text *report, const struct crash *crash)
{
	bool is_ruled_off =
		klog_matches(crash->title, "K*: *") || starts_with(crash->title, "UBSAN");
	struct stack stack;

	crash_stack(report->data, report->length, &stack);

	struct klog_reader reader = { .text = report->data,
				      .length = report->length,
				      .position = stack.end };
	size_t length = stack.end;
	for (int i = 0; i < MAX_CLOSING_LINES && klog_next_line(&reader); i++) {
		if (starts_with(reader.line, "---[ end ") ||
		    (is_ruled_off && starts_with(reader.line, "==========")))
			return reader.position;
		if (crash_is_opening(reader.line))
			break;
		if (starts_with(reader.line, "</TASK>") && length == stack.end)
			length = reader.position;
	}
	return length;
}

static bool explain_absence(const struct search *search, const struct lines *lines,
			    struct error *error)
{
	if (search->dismissed_number)
		return bad_input(
			error,
			"%s:%zu: this report came while the kernel was booting or paused, and no "
			"other follows; to use it, save it in a file of its own",
			lines->name, search->dismissed_number);
	if (search->has_lost_last_line)
		return bad_line(lines, error,
				"no kernel crash report before this line, which is cut short");
	if (!lines->number)
		return bad_input(error, "%s: the file is empty", lines->name);
	return bad_input(error,
			 "%s: no kernel crash report: no line begins an oops, a panic, a "
			 "WARNING, a BUG, a stall or a sanitizer's report",
			 lines->name);
}

static bool conclude(const struct search *search, const struct lines *lines, struct crash *crash,
		     struct error *error)
{
	struct text *report = search->report;

	if (!search->headline_number || !crash_find(report->data, report->length, crash))
		return explain_absence(search, lines, error);
	if (crash->may_change && search->is_cut)
		return bad_line(
			lines, error,
			"the file ends before the report at line %zu names the function to blame",
			search->headline_number);
	text_truncate(report, report_length(report, crash));
	return true;
}

bool crash_read_file(const char *path, struct crash *crash, struct text *report,
		     struct error *error)
{
	struct search search = { .report = report };
	struct lines lines;
	bool is_read = lines_open_file(&lines, path, error);

	text_truncate(report, 0);
	if (is_read)
		search_lines(&search, &lines);
	is_read =
		is_read && !lines_failed(&lines, error) && conclude(&search, &lines, crash, error);
	lines_close(&lines);
	if (!is_read)
		text_truncate(report, 0);
	return is_read;
}
