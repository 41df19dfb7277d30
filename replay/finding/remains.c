#include "replay/finding/remains.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "program/parse.h"
#include "replay/finding/saved_report.h"
#include "replay/reproduce/compare.h"

#define LARGEST_FILE ((size_t)64 << 20)

bool remains_read_file(const char *folder, const char *name, struct text *content,
		       struct error *error)
{
	char *path = format("%s/%s", folder, name);
	bool is_read = path_is_taken(path) && !is_real_file(path)
			       ? bad_input(error, "%s is not a regular file", path)
			       : file_read(path, LARGEST_FILE, content, error);

	free(path);
	return is_read;
}

bool remains_read_trace(const char *folder, const char *name, struct recording *recording,
			struct error *error)
{
	char *path = format("%s/%s", folder, name);
	struct text text = { 0 };
	bool is_read = remains_read_file(folder, name, &text, error) &&
		       recording_parse(recording, path, &text, error);

	text_free(&text);
	free(path);
	return is_read;
}

static struct text report_in(const char *folder)
{
	char *path = format("%s/" REPORT_FILE, folder);
	struct text report = { 0 };
	struct error ignored;

	if (is_real_file(path))
		saved_report_load_fields(folder, &report, &ignored);
	free(path);
	return report;
}

char *key_title(const char *key)
{
	const char *joint = strstr(key, KEY_JOINT),
		   *start = joint ? joint + strlen(KEY_JOINT) : key;
	const char *end = strstr(start, KEY_JOINT) ?: strchr(start, '\0');

	return format("%.*s", (int)(end - start), start);
}

/* A key begins with the two parts of the kind. */
static void set_kind(struct symptom *symptom, const char *key)
{
	char *title = key_title(key);
	int oracle = symptom->is_crash ? 0 : (int)strcspn(key, " ");

	snprintf(symptom->kind, sizeof(symptom->kind), "%.*s%s%s", oracle, key, oracle ? ": " : "",
		 title);
	free(title);
}

static bool ask_report(const char *folder, struct symptom *symptom)
{
	struct text report = report_in(folder);
	char *subject =
		format("%.*s", (int)strcspn(text_string(&report), "\r\n"), text_string(&report));
	char *title = strstr(subject, ": "), *key = saved_report_field(&report, "key");
	char *known = saved_report_field(&report, "known as");
	/* The next field shows that the key is whole. */
	char *next = saved_report_field(&report, "confirmed");
	bool is_told = title && key && next;

	if (is_told) {
		*title = '\0';
		*symptom = (struct symptom){ .is_crash = starts_with(subject, "kernel."),
					     .is_hang = strcmp(subject, "kernel.hang") == 0,
					     .oracle = oracle_named(subject),
					     .bug = bug_named(known ?: "") };
		snprintf(symptom->title, sizeof(symptom->title), "%s", title + strlen(": "));
		snprintf(symptom->key, sizeof(symptom->key), "%s", key);
		set_kind(symptom, key);
		is_told = symptom->oracle != NONE || strcmp(subject, kernels_agree.name) == 0;
	}
	free(subject);
	free(key);
	free(known);
	free(next);
	text_free(&report);
	return is_told;
}

static bool ask_trace(const char *folder, struct symptom *symptom)
{
	struct recording recording;
	struct error ignored;

	if (!remains_read_trace(folder, "trace.txt", &recording, &ignored))
		return false;

	struct verdict verdict = judge(&recording.features, &recording.program, &recording.trace);
	const struct violation *violation = first_new_violation(&verdict);
	bool is_told = violation;

	if (violation)
		*symptom = symptom_of_violation(violation, &recording.trace);
	verdict_free(&verdict);
	recording_free(&recording);
	return is_told;
}

static bool ask_console(const char *folder, struct symptom *symptom)
{
	struct text console = { 0 };
	struct crash crash;
	struct error ignored;
	bool is_told = remains_read_file(folder, "console.log", &console, &ignored) &&
		       crash_find(text_string(&console), console.length, &crash);

	if (is_told)
		*symptom = symptom_of_crash(&crash);
	text_free(&console);
	return is_told;
}

bool remains_symptom(const char *folder, struct symptom *symptom)
{
	return ask_report(folder, symptom) || ask_trace(folder, symptom) ||
	       ask_console(folder, symptom);
}

bool remains_load(struct operand *operand, const char *folder, struct error *error)
{
	static const char *const stand_ins[] = { "program.txt", "original.txt" };
	bool is_loaded = operand_load_log(operand, folder, error);

	for_each_in_array(name, stand_ins) {
		char *path = format("%s/%s", folder, *name);
		struct error warning;

		if (!is_loaded && operand_load_log(operand, path, &warning)) {
			error_set(&warning, STATUS_CLEAN, "%.1900s; %s stands in", error->message,
				  *name);
			error_report(&warning);
			is_loaded = true;
		}
		free(path);
	}
	return is_loaded;
}

bool remains_are_confirmed(const char *folder)
{
	struct text report = report_in(folder);
	char *words = saved_report_field(&report, "confirmed");
	bool is_confirmed = words ? !starts_with(words, "no") : folder_has(folder, "original.txt");

	free(words);
	text_free(&report);
	return is_confirmed;
}
