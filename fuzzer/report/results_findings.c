/* The findings that a summary lists, and those that only have a folder so far. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzzer/report/results.h"
#include "replay/finding/folder.h"

const struct standing_spec standing_specs[STANDINGS] = {
	[STANDING_NEW] = { "new", FINDINGS_SHELF, "New", "" },
	[STANDING_ALREADY_THERE] = { "already there", FINDINGS_SHELF, "Already there",
				     "The baseline kernel shows these too." },
	[STANDING_KNOWN] = { "known", FINDINGS_SHELF, "Known",
			     "They are counted, and fail no run." },
	[STANDING_FIXED] = { "fixed", FINDINGS_SHELF, "Fixed in the first kernel",
			     "Only the other kernel shows these." },
	[STANDING_ALLOWED] = { "allowed", FINDINGS_SHELF, "Allowed",
			       "The kernels differ, and neither breaks a promise." },
	[STANDING_UNCONFIRMED] = { "unconfirmed", UNCONFIRMED_SHELF, "Unconfirmed",
				   "These failed once, and did not come back or were not run again." },
	[STANDING_PENDING] = { "pending", PENDING_SHELF, "Pending",
			       "Confirming and minimizing these had not ended." },
};

static bool is_plain_name(const char *name)
{
	return *name && *name != '.' && !strchr(name, '/');
}

/* Its finding.json, or what stands in for that. `folder` may be NULL. */
static json_t *load(const char *folder, const char *name, struct text *damage)
{
	json_t *finding = folder ? finding_load(folder, damage) : json_object();

	field_put(finding, "name", field_string(name));
	if (!*json_string_at(finding, "key"))
		field_put(finding, "key", field_string(name));
	if (!*json_string_at(finding, "title"))
		field_put(finding, "title", field_string(name));
	return finding;
}

static void inspect(struct saved_finding *finding, const char *key)
{
	static const char *const needed[] = { "program.txt", "repro.c" };
	AUTO(text) plain = { 0 };
	struct error error;

	text_add_plain(&plain, key);
	if (!remains_read_file(finding->folder, REPORT_FILE, &finding->report, &error)) {
		text_truncate(&finding->report, 0);
		text_truncate(&finding->damage, 0);
		text_add(&finding->damage, "%s", error.message);
	} else if (!finding->damage.length &&
		   !strstr(text_string(&finding->report), text_string(&plain))) {
		text_add(&finding->damage, "%s/" REPORT_FILE " is cut short, or is no report",
			 finding->folder);
	}
	for_each_in_array(file, needed)
		if (!finding->damage.length && !folder_has(finding->folder, *file))
			text_add(&finding->damage, "%s/%s is missing", finding->folder, *file);
}

/* A label that this perfidy does not know excuses nothing. */
static enum standing standing_of(const json_t *entry, enum standing shelved)
{
	for (enum standing excuse = STANDING_ALREADY_THERE; excuse < STANDING_UNCONFIRMED; excuse++)
		if (shelved == STANDING_NEW &&
		    json_says(entry, "label", standing_specs[excuse].label))
			return excuse;
	return shelved;
}

static void add(struct results *results, enum standing shelved, const char *shelf, const char *name,
		const json_t *entry)
{
	struct saved_finding *finding = vector_add(&results->findings);
	char *folder = format("%s/%s", shelf, name);

	if (is_plain_name(name) && is_real_folder(shelf) && is_real_folder(folder)) {
		finding->folder = folder;
	} else {
		text_add(&finding->damage, "%s is missing, or is no folder of this campaign",
			 folder);
		free(folder);
	}

	json_auto_t *stored = load(finding->folder, name, &finding->damage);
	bool is_private = json_flag_at(stored, "private") || json_flag_at(entry, "private") ||
			  (entry && !*json_string_at(entry, "quirk") &&
			   key_is_private(json_string_at(entry, "key")));

	if (finding->folder)
		inspect(finding, json_string_at(stored, "key"));
	finding->details = json_incref(json_at(stored, "details"));
	json_object_del(stored, "details");
	finding->entry = json_deep_copy(json_is_object(entry) ? entry : stored);
	field_put(finding->entry, "private", json_boolean(is_private));
	finding->standing = standing_of(finding->entry, shelved);
}

/* A campaign that is killed may have saved a folder since its last summary. */
static void load_shelf(struct results *results, enum standing shelved)
{
	AUTO_FREE char *shelf = format("%s/%s", results->folder, standing_specs[shelved].shelf);
	const json_t *list = json_object_get(results->summary, standing_specs[shelved].shelf);
	AUTO(paths) paths = folder_paths(shelf);

	for_each_item(entry, list)
		add(results, shelved, shelf, json_string_at(entry, "name"), entry);
	for_each(path, &paths) {
		const char *name = basename(*path);

		if (folder_exists(*path) && !json_count_saying(list, "name", name))
			add(results, shelved, shelf, name, NULL);
	}
}

static bool has_twin(const struct results *results, const struct saved_finding *finding)
{
	for_each(other, &results->findings)
		if (other->standing < STANDING_UNCONFIRMED &&
		    json_says(other->entry, "key", json_string_at(finding->entry, "key")))
			return true;
	return false;
}

/* What a dead campaign had confirmed is new, unless another kernel or --known might excuse it. */
static void promote_confirmed(struct results *results)
{
	if (results->is_running || json_is_object(json_at(results->summary, "baseline")) ||
	    json_is_object(json_at(results->summary, "diff")) ||
	    json_at(results->summary, "merged") || results_count(results, STANDING_KNOWN))
		return;
	for_each(finding, &results->findings)
		if (finding->standing == STANDING_PENDING &&
		    json_flag_at(finding->entry, "confirmed") && !has_twin(results, finding))
			finding->standing = STANDING_NEW;
}

static bool has_form(const struct saved_finding *finding, const char *key)
{
	return json_count_saying(finding->variants, "key", key) ||
	       json_says(finding->entry, "key", key);
}

/* After a merge, a variant's finding may itself be a variant. */
static void attach_variants(struct saved_finding *finding, const json_t *entries)
{
	size_t before;

	do {
		before = json_array_size(finding->variants);
		for_each_item(entry, entries)
			if (has_form(finding, json_string_at(entry, "variant_of")) &&
			    !has_form(finding, json_string_at(entry, "key")))
				json_array_append_new(finding->variants, json_deep_copy(entry));
	} while (json_array_size(finding->variants) > before);
}

static bool is_attached(const struct results *results, const json_t *variant)
{
	for_each(finding, &results->findings)
		if (finding->standing < STANDING_UNCONFIRMED &&
		    has_form(finding, json_string_at(variant, "key")))
			return true;
	return false;
}

static void load_variants(struct results *results)
{
	AUTO_FREE char *shelf = format("%s/" VARIANTS_SHELF, results->folder);
	AUTO(paths) paths = is_real_folder(shelf) ? folder_paths(shelf) : (struct paths){ 0 };
	json_auto_t *entries = json_array();

	for_each(path, &paths) {
		if (!is_real_folder(*path))
			continue;

		json_t *entry = load(*path, basename(*path), NULL);
		json_object_del(entry, "details");
		json_array_append_new(entries, entry);
	}
	for_each(finding, &results->findings) {
		finding->variants = json_array();
		if (finding->standing < STANDING_UNCONFIRMED)
			attach_variants(finding, entries);
		/* Its program is a part of the variant's. */
		for_each_item(variant, finding->variants)
			if (json_flag_at(variant, "private"))
				field_put(finding->entry, "private", json_true());
	}
	/* One that no longer tells whose it is stands for itself. */
	for_each_item(entry, entries)
		if (!is_attached(results, entry))
			add(results, STANDING_NEW, shelf, json_string_at(entry, "name"), entry);
}

static void sort_by_standing(struct results *results)
{
	__typeof__(results->findings) sorted = { 0 };

	for (enum standing standing = 0; standing < STANDINGS; standing++)
		for_each(finding, &results->findings)
			if (finding->standing == standing)
				*vector_add(&sorted) = *finding;
	free(results->findings.items);
	results->findings = sorted;
}

void results_load_findings(struct results *results)
{
	load_shelf(results, STANDING_NEW);
	load_shelf(results, STANDING_UNCONFIRMED);
	load_shelf(results, STANDING_PENDING);
	load_variants(results);
	promote_confirmed(results);
	sort_by_standing(results);
}
