#include "replay/finding/expected.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lines.h"
#include "replay/finding/folder.h"

static void add(struct expected *expected, const char *key, const char *folder)
{
	*vector_add(expected) = (struct expected_finding){ format("%s", key),
							   folder ? format("%s", folder) : NULL };
}

static bool add_finding(struct expected *expected, const char *folder, struct error *error)
{
	json_auto_t *finding = finding_load(folder, NULL);
	const char *key = json_string_at(finding, "key");

	if (!*key && folder_has(folder, ENTRY_FILE))
		key = basename(folder); /* a campaign names it after its key */
	if (!*key)
		return bad_input(error,
				 "%s: neither " FINDING_FILE " nor " REPORT_FILE
				 " gives the finding's key",
				 folder);
	add(expected, key, folder);
	return true;
}

static bool add_shelf(struct expected *expected, const char *shelf, struct error *error)
{
	AUTO(paths) paths = folder_paths(shelf);
	size_t before = expected->count;
	bool is_read = true;

	for_each(path, &paths)
		if (is_read && folder_is_finding(*path))
			is_read = add_finding(expected, *path, error);
	if (is_read && paths.count && expected->count == before)
		is_read = bad_input(
			error, "%s holds no finding: no folder in it has a " REPORT_FILE, shelf);
	return is_read;
}

static bool add_campaign(struct expected *expected, const char *campaign, struct error *error)
{
	bool is_read = true;

	for_each_in_array(name, confirmed_shelves) {
		AUTO_FREE char *shelf = format("%s/%s", campaign, *name);

		is_read = is_read && add_shelf(expected, shelf, error);
	}
	return is_read;
}

/* A title may hold a "#", so only a whole line is a comment. */
static bool add_list(struct expected *expected, const char *path, struct error *error)
{
	struct lines lines;
	bool is_read = lines_open_file(&lines, path, error);

	for (char *line; is_read && (line = lines_next_with_comment(&lines));) {
		if (starts_with(line, "perfidy ") || strcmp(line, "{") == 0)
			is_read = bad_line(&lines, error,
					   "this is no list of keys and crash titles; name the "
					   "folder of a finding or of a campaign");
		else if (*line != '#')
			add(expected, line, NULL);
	}
	is_read = is_read && !lines_failed(&lines, error);
	lines_close(&lines);
	return is_read;
}

static bool add_name(struct expected *expected, const char *name, struct error *error)
{
	int bug = bug_named(name);

	if (bug != NONE)
		expected->bugs.has[bug] = true;
	if (feature_bit(name)) {
		expected->features |= feature_bit(name);
		*vector_add(expected) =
			(struct expected_finding){ .key = format(BROKEN_KEY, name) };
	}
	return bug != NONE || feature_bit(name) ||
	       bad_input(error,
			 "--known %s: no such file, known bug or feature; see perfidy oracles and "
			 "perfidy probe",
			 name);
}

static bool add_path(struct expected *expected, const char *path, struct error *error)
{
	if (access(path, F_OK) != 0 && errno == ENOENT)
		return add_name(expected, path, error);
	if (!folder_exists(path))
		return add_list(expected, path, error);
	if (folder_is_campaign(path))
		return add_campaign(expected, path, error);
	return folder_is_finding(path) ? add_finding(expected, path, error)
				       : add_shelf(expected, path, error);
}

bool expected_load(struct expected *expected, const char *const *paths, size_t count,
		   struct error *error)
{
	*expected = (struct expected){ 0 };
	for (size_t i = 0; i < count; i++) {
		if (!add_path(expected, paths[i], error)) {
			expected_free(expected);
			return false;
		}
	}
	return true;
}

bool expectation_matches(const struct expected_finding *expectation, const struct symptom *symptom)
{
	AUTO_FREE char *name = symptom_name(symptom);
	AUTO(text) reported = { 0 };

	text_add_plain(&reported, symptom->key);
	return strcmp(expectation->key, symptom->key) == 0 ||
	       strcmp(expectation->key, text_string(&reported)) == 0 ||
	       strcmp(expectation->key, name) == 0;
}

bool expected_has(const struct expected *expected, const struct symptom *symptom)
{
	for_each(expectation, expected)
		if (expectation_matches(expectation, symptom))
			return true;
	return symptom_bug(symptom) != NONE && expected->bugs.has[symptom_bug(symptom)];
}

void expected_free(struct expected *expected)
{
	for_each(expectation, expected) {
		free(expectation->key);
		free(expectation->folder);
	}
	free(expected->items);
	*expected = (struct expected){ 0 };
}
