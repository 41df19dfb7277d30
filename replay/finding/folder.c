#include "replay/finding/folder.h"

#include <string.h>

#include "replay/finding/migrate.h"
#include "replay/finding/privacy.h"
#include "replay/finding/remains.h"
#include "replay/finding/report.h"
#include "replay/finding/setup.h"
#include "replay/finding/symptom.h"
#include "vm/corruption.h"

void finding_print_text(const json_t *finding, const char *name, struct text *out)
{
	json_auto_t *copy = json_deep_copy(finding);

	if (strcmp(name, ENTRY_FILE) == 0)
		json_object_del(copy, "details");
	if (strcmp(name, REPORT_FILE) == 0)
		finding_report(finding, out);
	else if (json_at(copy, "details") || json_at(copy, "label"))
		field_print(json_incref(copy), false, out);
}

static bool save_log(const char *folder, const char *name, const struct log *log,
		     struct error *error)
{
	struct text text = { 0 };

	log_print(log, &text);
	return !log->op_count || save_text(folder, name, &text, error);
}

/* What cannot be made again comes first. */
bool finding_save(const struct finding *finding, const struct target *target, json_t *more,
		  const char *folder, struct error *error)
{
	const struct failure *best = &finding->best;
	const struct text *console = finding_console(finding);
	AUTO(text) text = { 0 };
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

	json_auto_t *described = finding_describe(finding, target, folder);
	json_object_update_recursive(described, more);
	for_each_in_array(name, finding_texts) {
		finding_print_text(described, *name, &text);
		saved &= !text.length || save_text(folder, *name, &text, error);
	}
	return saved;
}

/* Gives the finding a symptom if it has none. True if the trace is private. */
static bool ask_trace(json_t *finding, const char *folder, const char *name)
{
	struct recording recording;
	struct symptom symptom;
	struct error ignored;

	if (!remains_read_trace(folder, name, &recording, &ignored))
		return false;

	AUTO(verdict) verdict = judge(&recording.features, &recording.program, &recording.trace);
	const struct violation *violation = first_new_violation(&verdict);
	bool is_private = recording_is_private(&recording);

	if (violation && !symptom_take(finding, &symptom)) {
		symptom = symptom_of_violation(violation, &recording.trace);
		symptom_put(&symptom, finding);
	}
	recording_free(&recording);
	return is_private;
}

/* The same for a file with the kernel's lines. */
static bool ask_console(json_t *finding, const char *folder, const char *name)
{
	AUTO(text) console = { 0 };
	struct symptom symptom;
	struct crash crash;
	struct error ignored;

	remains_read_file(folder, name, &console, &ignored);

	bool is_private = console_tells_of_corruption(text_string(&console), console.length);
	if (!symptom_take(finding, &symptom) &&
	    crash_find(text_string(&console), console.length, &crash)) {
		symptom = symptom_of_crash(&crash);
		symptom_put(&symptom, finding);
	}
	return is_private;
}

/* Every file is asked, so that neither an old folder nor a damaged one passes for public. */
static void ask_others(json_t *finding, const char *folder)
{
	bool has_original = folder_has(folder, "original.txt");
	bool is_private = json_flag_at(finding, "private");
	struct symptom symptom;

	is_private |= ask_trace(finding, folder, "trace.txt");
	is_private |= ask_trace(finding, folder, "other-trace.txt");
	is_private |= ask_console(finding, folder, "console.log");
	is_private |= ask_console(finding, folder, REPORT_FILE);
	/* If nothing tells what it is, nothing says that it is harmless. */
	if (symptom_take(finding, &symptom))
		is_private |= symptom.bug == NONE && key_is_private(symptom.key);
	else
		is_private |= has_original || folder_has(folder, ENTRY_FILE) ||
			      folder_has(folder, FINDING_FILE);
	field_put(finding, "private", json_boolean(is_private));
	/* What is lost may have said yes. */
	if (!json_is_boolean(json_at(finding, "confirmed")))
		field_put(finding, "confirmed", json_boolean(has_original));
}

static bool is_whole(const json_t *finding, const char *path, struct error *error)
{
	struct field_reader reader = { 0 };
	struct symptom symptom;

	field_require(&reader, "key", *json_string_at(finding, "key"));
	field_require(&reader, "oracle", symptom_take(finding, &symptom));
	field_require(&reader, "confirmed", json_is_boolean(json_at(finding, "confirmed")));
	field_require(&reader, "details", json_is_object(json_at(finding, "details")));
	return field_all_right(&reader, path, error);
}

json_t *finding_load(const char *folder, struct text *damage)
{
	AUTO_FREE char *path = format("%s/" FINDING_FILE, folder);
	struct error error;
	json_t *finding = remains_read_json(folder, FINDING_FILE, FINDING_VERSION, &error);

	if (!finding || !is_whole(finding, path, &error)) {
		json_decref(finding);
		finding = finding_migrate(folder);
		if (damage && path_is_taken(path))
			text_add(damage, "%s", error.message);
	}
	ask_others(finding, folder);
	return finding;
}
