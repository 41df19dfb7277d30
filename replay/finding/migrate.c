#include "replay/finding/migrate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "replay/finding/commands.h"
#include "replay/finding/remains.h"
#include "replay/finding/report.h"
#include "replay/finding/shelves.h"
#include "replay/finding/symptom.h"

enum {
	LONGEST_FIELDS = 16 << 20
};

static const char *next_line(const char *line)
{
	const char *end = strchrnul(line, '\n');

	return end + (*end == '\n');
}

/* What follows each label, joined with its indented sequel. The first with a label counts. */
static json_t *fields_of(const char *line)
{
	json_t *fields = json_object();

	while (*line) {
		size_t size =
			starts_with(line, "known as ") ? strlen("known as") : strcspn(line, " \n");
		const char *label = line;
		AUTO(text) value = { 0 };

		line += size;
		do {
			line += strspn(line, " ");
			text_add(&value, "%s%.*s", value.length ? " " : "",
				 (int)strcspn(line, "\n"), line);
			line = next_line(line);
		} while (strspn(line, " ") >= LABEL_WIDTH);
		if (size < LABEL_WIDTH && !json_object_getn(fields, label, size))
			json_object_setn_new(fields, label, size, field_text(&value));
	}
	return fields;
}

/* Null if `opening` is not there. Without `closing`, it goes on to the end. */
static json_t *between(const char *text, const char *opening, const char *closing)
{
	const char *start = strstr(text, opening);
	struct text part = { 0 };

	if (start) {
		start += strlen(opening);
		text_add_bytes(&part, start,
			       (size_t)(((closing ? strstr(start, closing) : NULL)
						 ?: strchr(start, '\0')) -
					start));
	}
	return field_text(&part);
}

static uint64_t number_after(const char *text, const char *words)
{
	const char *found = strstr(text, words);

	return found ? MIN(strtoul(found + strlen(words), NULL, 10), (uint64_t)INT32_MAX) : 0;
}

/* From "in 3 of 8 runs". */
static json_t *rate_in(const char *words)
{
	const char *in = strstr(words, " in ") ?: "";
	struct rate rate = { (unsigned)number_after(in, " in "),
			     (unsigned)number_after(in, " of ") };

	return field_rate(rate.shown <= rate.runs ? rate : (struct rate){ 0 });
}

/* The shell word after a flag. */
static void take_flag(json_t *kernel, const char *key, const char *command, const char *flag)
{
	const char *at = strstr(command, flag);
	AUTO(text) word = { 0 };
	bool is_quoted = false;

	at = at ? at + strlen(flag) : "";

	bool has_escapes = starts_with(at, "$'");
	for (at += has_escapes; *at && (is_quoted || !strchr(" \n", *at)); at++) {
		at += !is_quoted && starts_with(at, "\\'");
		if (*at == '\'' && (is_quoted || at[-1] != '\\')) {
			is_quoted = !is_quoted;
		} else if (has_escapes && *at == '\\' && strspn(at + 1, "01234567") >= 3) {
			text_add(&word, "%c", (at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
			at += 3;
		} else {
			text_add_bytes(&word, at, 1);
		}
	}
	argument_put(kernel, key, word.data);
}

static void take_commands(json_t *details, const char *report, const json_t *fields)
{
	json_auto_t *lines = between(report, "in this report's folder:\n\n", "\n\n");
	const char *command = json_string_value(lines) ?: "";

	take_flag(details, "image", command, " --kernel ");
	take_flag(details, "append", command, " --append ");
	field_put(details, "host", json_boolean(strstr(command, " --host ")));
	field_put(details, "needs_culprits", json_boolean(ends_with(command, " culprits.txt")));
	field_put(details, "unprivileged",
		  json_boolean(strstr(report, "\n    ./repro\n\nIt exits")));
	if (!json_at(fields, "other"))
		return;

	json_t *other = json_pack("{s:O}", "kernel", json_at(fields, "other"));
	take_flag(other, "image", command, " --other-kernel ");
	take_flag(other, "fault", command, " --other-fault ");
	take_flag(other, "append", command, " --other-append ");
	field_put(details, "other", other);
}

static void take_story(json_t *details, const char *report, const char *where)
{
	json_t *operations = json_object();

	for (const char *is; (is = strstr(where, " is \"")); where += strspn(where, "\" ")) {
		json_object_setn_new(operations, where, (size_t)(is - where),
				     between(is, "\"", "\""));
		where = strchrnul(is + strlen(" is \""), '"');
	}
	field_put(details, "where", operations);
	if (strstr(report, "\nThe program, in which")) {
		field_put(details, "program",
			  between(report, "are events:\n\n", "\nThe kernel's report:"));
		field_put(details, "crash", between(report, "\nThe kernel's report:\n\n", NULL));
	} else if (strstr(report, "\nAt r")) {
		field_put(details, "trace", between(report, "\nnanoseconds:\n\n", NULL));
		field_put(details, "failed_at", field_number(number_after(report, "\nAt r")));
	}
}

static json_t *details_of(const char *report, const json_t *fields)
{
	static const char *const as_they_are[] = { "window", "promise", "source",  "expected",
						   "seen",   "effect",	"cause",   "fix",
						   "back",   "kernel",	"arch",	   "fault",
						   "build",  "machine", "cmdline", "origin" };
	const char *config = json_string_at(fields, "config"),
		   *tried = json_string_value(json_object_get(fields, "repro.c")) ?: "";
	json_t *details = json_object(), *origin = between(config, "kernel.config, from ", NULL);

	for_each_in_array(key, as_they_are)
		json_object_set(details, *key, json_object_get(fields, *key));
	field_put(details, "config", between(config, "", " (all of it"));
	field_put(details, "config_origin",
		  json_stringn(json_string_value(origin), json_string_length(origin) - 1)
			  ?: json_null());
	field_put(details, "culprits",
		  field_number(number_after(json_string_at(fields, "programs"), "the ")));
	field_put(details, "cut_short",
		  json_boolean(ends_with(json_string_at(fields, "operations"), "cut short")));
	if (starts_with(tried, "showed it"))
		field_put(details, "reproducer_undecided",
			  field_number(number_after(tried, "tell in ")));
	else if (*tried)
		field_put(details, "reproducer_trouble", field_string(tried));
	take_commands(details, report, fields);
	take_story(details, report, json_string_at(fields, "where"));
	json_decref(origin);
	return details;
}

/* A key begins with the two parts of the kind. A crash's is its title. */
static json_t *kind_of(const char *key)
{
	AUTO_FREE char *title = key_title(key);
	int oracle = key_is_crash(key) ? 0 : (int)strcspn(key, " ");

	return json_sprintf("%.*s%s%s", oracle, key, oracle ? ": " : "", title);
}

static json_t *from_report(const char *report)
{
	json_t *finding = json_object(), *fields = fields_of(report);
	const char *size = json_string_at(fields, "operations");

	json_object_set(finding, "key", json_at(fields, "key"));
	/* It follows the key, and so shows that the key is whole. */
	if (json_at(fields, "confirmed")) {
		field_put(finding, "oracle", between(report, "", ": "));
		field_put(finding, "title", between(report, ": ", "\n"));
		field_put(finding, "kind", kind_of(json_string_at(fields, "key")));
		field_put(finding, "confirmed",
			  json_boolean(!starts_with(json_string_at(fields, "confirmed"), "no")));
	}
	json_object_set(finding, json_at(fields, "back") ? "returned" : "quirk",
			json_at(fields, "known as"));
	field_put(finding, "private", json_boolean(json_at(fields, "private")));
	field_put(finding, "settings",
		  field_string(settings_name(
			  starts_with(json_string_at(fields, "settings"), "kernel"))));
	field_put(finding, "operations", field_number(number_after(size, "")));
	field_put(finding, "original_operations", field_number(number_after(size, "original's ")));
	field_put(finding, "minimized", json_boolean(ends_with(size, ", minimized")));
	field_put(finding, "program_rate", rate_in(json_string_at(fields, "confirmed")));
	field_put(finding, "reproducer_rate",
		  rate_in(json_string_value(json_object_get(fields, "repro.c")) ?: ""));
	field_put(finding, "details", details_of(report, fields));
	json_decref(fields);
	return finding;
}

/* However a mail program saved it. Indents are lost, and with them all but each field's first line.
 */
static json_t *from_mailed_report(const char *folder)
{
	AUTO_FREE char *path = format("%s/" REPORT_FILE, folder);
	AUTO(text) report = { 0 };
	struct lines lines = { 0 };
	struct error ignored;

	if (is_real_file(path) && lines_open_file(&lines, path, &ignored))
		for (const char *line;
		     report.length < LONGEST_FIELDS && (line = lines_next_with_comment(&lines));)
			text_add(&report, "%s\n", line);
	lines_close(&lines);
	return from_report(text_string(&report));
}

json_t *finding_migrate(const char *folder)
{
	AUTO(text) report = { 0 };
	struct symptom symptom;
	struct error ignored;

	remains_read_file(folder, REPORT_FILE, &report, &ignored);

	json_t *finding =
		from_report(strchr(text_string(&report), '\r') ? "" : text_string(&report));
	json_auto_t *seen = remains_read_json(folder, "seen.json", 1, &ignored);
	json_auto_t *entry = remains_read_json(folder, ENTRY_FILE, 1, &ignored);

	if (!symptom_take(finding, &symptom)) {
		json_decref(finding);
		finding = from_mailed_report(folder);
	}
	json_object_set(finding, "seconds_until_seen", json_at(seen, "seconds_until_seen"));
	json_object_set(finding, "programs_until_seen", json_at(seen, "programs_until_seen"));
	json_object_set(json_at(finding, "details"), "number", json_at(seen, "program"));
	json_object_set(json_at(finding, "details"), "crash_offset", json_at(seen, "crash_offset"));
	if (json_flag_at(finding, "private"))
		json_object_del(entry, "private");
	if (*json_string_at(entry, "key"))
		json_object_update(finding, entry);
	field_put(finding, "version", field_number(FINDING_VERSION));
	return finding;
}
