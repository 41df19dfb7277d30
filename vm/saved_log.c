/*
 * Some of a report's lines can be told wherever they begin. What comes before such a landmark is a
 * stamp, and the lines around it lose whatever has the same shape.
 */
#include "vm/saved_log.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/stamp.h"
#include "vm/crash.h"

enum {
	LONGEST_STAMP = 256,
	LONGEST_LINE = LONGEST_STAMP + 1024,
	/* In columns, less the quoting. A missing stamp is a better sign than the width alone. */
	USUAL_MAIL = 64,
	NARROWEST_MAIL = 50,
};

static const char *const landmarks[] = {
	"------------\\[ cut *",
	"---\\[ end *",
	"CPU: [0-9]* Comm:*",
	"Hardware name: *",
	"Modules linked in:*",
	"RIP: 00[0-9][0-9]:*",
	"pc : *+0x*",
	"Call [Tt]race:",
	"<TASK>",
	"</TASK>",
	"Linux version [0-9]* (*@*) *",
	"Run /* as init process",
	"perfidy: the *",
};

/* What is left of a long headline that is wrapped behind a long stamp. */
static const char *const beginnings[] = { "WARNING: possible *", "Oops: general *",
					  "Kernel panic - not*", "perfidy: no answer *" };

/* Syslog and /dev/kmsg spell a tab out. */
static void copy_printable(char copy[LONGEST_LINE], const char *line)
{
	size_t length = 0;

	for (; *line && length < LONGEST_LINE - 1; line++) {
		bool is_spelt = starts_with(line, "#011") || starts_with(line, "\\x09");

		copy[length++] = (char)(is_spelt || *line == '\t'    ? ' '
					: *line < ' ' || *line > '~' ? '.'
								     : *line);
		line += is_spelt ? 3 : 0;
	}
	copy[length] = '\0';
}

/* A headline is also quoted in subjects and prose, so the word before it must be like a stamp's. */
static bool may_end_stamp(const char *line, const char *at)
{
	const char *end = at, *word;

	if (at == line || *at == ' ' || !strchr(" ]>;", at[-1]) || starts_with(line, "Subject:"))
		return false;
	while (end > line && end[-1] == ' ')
		end--;
	for (word = end - (end > line); word > line && !strchr(" ]>;", word[-1]);)
		word--;
	return strcspn(word, DIGITS) < (size_t)(end - word) || starts_with(word, "kernel: ") ||
	       starts_with(word, "| ");
}

/* Where the landmark begins, or NULL. */
static const char *find_landmark(const char *line)
{
	const char *headline = NULL;

	for (const char *at = line; *at && at < line + LONGEST_STAMP; at++) {
		if (at > line && isalnum((unsigned char)at[-1]))
			continue;
		if (klog_matches_any(at, landmarks, ARRAY_SIZE(landmarks)))
			return at;
		if (may_end_stamp(line, at) &&
		    (crash_is_headline(at) ||
		     klog_matches_any(at, beginnings, ARRAY_SIZE(beginnings))))
			headline = at;
	}
	return headline;
}

static void look_for_landmark(struct saved_log *log)
{
	const char *landmark = NULL;
	char copy[LONGEST_LINE];

	lines_look_ahead(log->lines);
	for (const char *line; !landmark && (line = lines_next_with_comment(log->lines));) {
		copy_printable(copy, line);
		landmark = find_landmark(copy);
	}
	log->landmark = log->lines->number;
	log->has_landmark = landmark;
	lines_go_back(log->lines);
	if (!landmark)
		return;
	SWAP(log->stamps[0], log->stamps[1]);
	text_truncate(&log->stamps[1], 0);
	text_add_bytes(&log->stamps[1], copy, (size_t)(landmark - copy));
}

static const char *after_stamp(const struct saved_log *log, const char *line, bool is_landmark)
{
	const char *rest = line;

	for (int i = is_landmark; i < 2; i++) {
		struct stamp_match match = stamp_match(text_string(&log->stamps[i]), line);

		if (match.is_whole && match.rest > rest)
			rest = match.rest;
	}
	for (const char *at = line; rest == line && (at = strchr(at, '[')); at++)
		if (klog_is_timestamp(at, strlen(at)))
			rest = at;
	/* A timestamp that no landmark has shown, or an old kernel's "[<ffffffff81000000>]". */
	for (struct stamp_match match; (match = stamp_match("[0]", rest)).is_whole;)
		rest = match.rest;
	return rest;
}

/* CONFIG_PRINTK_CALLER gives "[ T12]", or "caller=T12" in /dev/kmsg. */
static void find_caller(const char *stamp, const char *end, char caller[CALLER_SIZE])
{
	caller[0] = '\0';
	for (const char *at = stamp; at < end && !klog_read_caller(at, caller); at++)
		if (starts_with(at, "caller="))
			sscanf(at, "caller=%15[TC" DIGITS "]", caller);
}

/* Of lines without a stamp, only a headline is known to go on. */
static bool is_wrapped(const struct saved_log *log, const char *rest)
{
	if (!log->line.number || log->lines->number != log->last_number + 1 ||
	    log->last_width + 1 + strcspn(rest, " ") <=
		    (log->line.is_stamped ? NARROWEST_MAIL : USUAL_MAIL))
		return false;

	AUTO_FREE char *joined = format("%s %s", text_string(&log->line.text), rest);
	if (strlen(joined) >= LONGEST_LINE)
		return false;
	return log->line.is_stamped ? !crash_is_headline(rest) || crash_is_headline(joined)
				    : !crash_is_headline(rest) && crash_is_headline(joined);
}

/* Into `next`, or onto the end of `line`. */
static bool read_one(struct saved_log *log)
{
	struct lines *lines = log->lines;
	char copy[LONGEST_LINE];

	if (lines->number >= log->landmark)
		look_for_landmark(log);

	const char *line = lines_next_with_comment(lines);
	if (!line)
		return false;
	copy_printable(copy, line);

	bool is_landmark = log->has_landmark && lines->number == log->landmark;
	const char *rest = after_stamp(log, copy, is_landmark);
	struct saved_line *into =
		rest == copy && !is_landmark && is_wrapped(log, rest) ? &log->line : &log->next;

	if (into == &log->next) {
		find_caller(copy, rest, into->caller);
		into->number = lines->number;
		into->is_stamped = rest > copy;
	}
	text_add(&into->text, "%s%s", into->text.length ? " " : "", rest);
	into->is_cut = lines->is_cut;
	log->last_number = lines->number;
	log->last_width = strlen(line);
	return true;
}

const struct saved_line *saved_log_next(struct saved_log *log)
{
	if (!log->last_number)
		read_one(log);
	SWAP(log->line, log->next);
	text_truncate(&log->next.text, 0);
	log->next.number = 0;
	while (!log->next.number && read_one(log))
		continue;
	return log->line.number ? &log->line : NULL;
}

void saved_log_free(struct saved_log *log)
{
	text_free(&log->line.text);
	text_free(&log->next.text);
	for_each_in_array(stamp, log->stamps)
		text_free(stamp);
}
