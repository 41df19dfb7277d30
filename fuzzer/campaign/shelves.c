#include "fuzzer/campaign/shelves.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "program/parse.h"
#include "replay/finding/remains.h"

char *shelves_stage(struct workspace *workspace, const struct finding *finding,
		    const struct target *target, json_t *more)
{
	/* A guest's log is large as text, so one is written at a time. */
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	char *staged = scratch_path(workspace_scratch(workspace), "finding");
	struct error error;

	pthread_mutex_lock(&turn);

	bool is_saved = finding_save(finding, target, more, staged, &error);
	pthread_mutex_unlock(&turn);
	json_decref(more);
	if (workspace_check(workspace, is_saved && scratch_sync(staged, &error), &error))
		return staged;
	folder_remove(staged);
	free(staged);
	return NULL;
}

/* It may be an earlier or a later release's, or hold its owner's notes. */
static bool keep_if_unlike(struct workspace *workspace, const char *folder, const char *name,
			   const char *ours)
{
	const char *suffix = strrchr(name, '.');
	AUTO_FREE char *stem = format("%s/%.*s", folder, (int)(suffix - name), name),
		       *spare = path_unused(stem, suffix);
	AUTO(text) text = { 0 };
	struct error ignored;

	return !remains_read_file(folder, name, &text, &ignored) ||
	       strcmp(text_string(&text), ours) == 0 ||
	       workspace_write(workspace, folder, basename(spare), &text, AT_ONCE);
}

void shelves_update(struct workspace *workspace, const char *folder, json_t *changes)
{
	json_auto_t *old = finding_load(folder, NULL), *changed = json_deep_copy(old);
	struct error ignored;
	json_auto_t *stored = remains_read_json(folder, FINDING_FILE, FINDING_VERSION, &ignored);

	if (json_at(changes, "details.baseline"))
		json_object_del(json_at(changed, "details"), "baseline");
	json_object_update_recursive(changed, changes);
	/* The mark may come from the folder's other files, and the texts not have it yet. */
	field_put(old, "private", json_incref(json_at(stored, "private") ?: json_null()));
	for_each_in_array(name, finding_texts) {
		AUTO(text) before = { 0 }, after = { 0 };

		finding_print_text(old, *name, &before);
		finding_print_text(changed, *name, &after);
		if (folder_exists(folder) &&
		    strcmp(text_string(&before), text_string(&after)) != 0 &&
		    (strcmp(*name, ENTRY_FILE) == 0 ||
		     keep_if_unlike(workspace, folder, *name, text_string(&before))))
			workspace_write(workspace, folder, *name, &after, AT_ONCE);
	}
	json_decref(changes);
}

/* The caller frees them. */
static struct paths all_folders(const struct workspace *workspace)
{
	static const char *const shelves[] = { FINDINGS_SHELF, VARIANTS_SHELF, UNCONFIRMED_SHELF,
					       PENDING_SHELF };
	struct paths all = { 0 };

	for_each_in_array(shelf, shelves) {
		AUTO(paths) paths = workspace_list(workspace, *shelf);

		for_each(path, &paths)
			if (is_real_folder(*path) && folder_is_finding(*path))
				*vector_add(&all) = format("%s", *path);
	}
	return all;
}

/* Changes each finding that has that value. */
static void update_where(struct workspace *workspace, const char *key, const char *value,
			 json_t *changes)
{
	AUTO(paths) paths = all_folders(workspace);

	for_each(path, &paths) {
		json_auto_t *finding = finding_load(*path, NULL);

		if (json_says(finding, key, value))
			shelves_update(workspace, *path, json_incref(changes));
	}
	json_decref(changes);
}

void shelves_improve(struct workspace *workspace, const char *folder, const struct finding *finding,
		     json_t *described)
{
	const struct failure *best = &finding->best;
	struct text text = { 0 };

	if (best->symptom.is_crash)
		text = text_copy(&best->console);
	else
		recording_print(&best->recording, &text);
	workspace_write(workspace, folder, best->symptom.is_crash ? "console.log" : "trace.txt",
			&text, AT_ONCE);
	program_print(&best->recording.program, &text);
	workspace_write(workspace, folder, "program.txt", &text, AT_ONCE);
	finding_emit(finding, &text);
	workspace_write(workspace, folder, "repro.c", &text, AT_ONCE);

	/* These tell of the first sight. A private mark stays, since the original does. */
	json_object_del(described, "original_operations");
	if (!json_flag_at(described, "private"))
		json_object_del(described, "private");
	json_object_del(json_at(described, "details"), "origin");
	json_object_del(json_at(described, "details"), "culprits");

	json_auto_t *old = finding_load(folder, NULL);
	if (!json_says(old, "key", best->symptom.key))
		update_where(workspace, "variant_of", json_string_at(old, "key"),
			     json_pack("{s:o}", "variant_of", field_string(best->symptom.key)));
	shelves_update(workspace, folder, described);
}

void shelves_redirect(struct workspace *workspace, const char *from, const char *to)
{
	update_where(workspace, "details.image", from,
		     json_pack("{s:{s:s}}", "details", "image", to));
}

void shelves_migrate(struct workspace *workspace)
{
	AUTO(paths) paths = all_folders(workspace);

	for_each(path, &paths)
		if (folder_has(*path, ENTRY_FILE))
			shelves_update(workspace, *path, json_object());
}

struct program shelves_program(const struct workspace *workspace, const char *name)
{
	AUTO_FREE char *folder =
		format("%s/" FINDINGS_SHELF "/%s", workspace_folder(workspace), name);
	AUTO_FREE char *variant =
		format("%s/" VARIANTS_SHELF "/%s", workspace_folder(workspace), name);
	AUTO(text) text = { 0 };
	struct program program;
	struct error ignored;

	return remains_read_file(folder_exists(folder) ? folder : variant, "program.txt", &text,
				 &ignored) &&
			       program_parse(&program, name, &text, &ignored)
		       ? program
		       : (struct program){ 0 };
}
