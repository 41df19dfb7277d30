#include "fuzzer/profile/stored.h"

#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "model/bug.h"
#include "replay/finding/shelves.h"
#include "replay/json/paths.h"

/* The lines of a trace's heading, as an object. */
json_t *kernel_profile_to_json(const struct features *features)
{
	json_t *profile = json_pack("{s:[], s:[]}", "offers", "broken");
	AUTO(text) text = { 0 };

	for_each_in_array(key, evidence_keys)
		field_put(profile, *key, json_array());
	features_print(features, "", &text);
	for (char *rest = text.data, *line; *(line = strsep(&rest, "\n"));) {
		const char *key = next_word(&line);
		json_t *list = json_object_get(profile, key);

		if (!list)
			field_put(profile, key, field_string(line));
		for (const char *name; list && (name = next_word(&line));)
			json_array_append_new(list, field_string(name));
	}
	return profile;
}

static bool take_value(struct features *features, const char *key, const char *value)
{
	if (!value)
		return false;
	for (enum evidence kind = 0; kind < EVIDENCE_KINDS; kind++) {
		if (strcmp(key, evidence_keys[kind]) != 0)
			continue;
		if (bug_named(value) != NONE)
			features_note_bug(features, value, kind);
		return true;
	}

	AUTO_FREE char *line = format("%s %s", key, value);

	return features_parse_line(features, line);
}

static bool take_profile(struct features *features, json_t *profile, const char *path,
			 struct error *error)
{
	struct features published = features_assumed();
	struct field_reader reader = { 0 };
	const char *key;
	json_t *value;

	field_take_string(&reader, profile, "release");
	field_take_list(&reader, profile, "offers");
	for_each_in_array(kind, evidence_keys)
		field_take_list(&reader, profile, *kind);
	json_object_foreach(profile, key, value) {
		for_each_item(item, value)
			field_require(&reader, "profile",
				      take_value(features, key, json_string_value(item)));
		field_require(&reader, "profile",
			      json_is_array(value) ||
				      take_value(features, key, json_string_value(value)));
	}
	features->software_events &= published.software_events;
	features->attr_flags &= published.attr_flags;
	features->sample_types &= published.sample_types;
	features->read_formats &= published.read_formats;
	/* It may have run on another machine. */
	features->offered &= ~BIT(FEATURE_COUNTERS);
	return field_all_right(&reader, path, error);
}

static bool load_summary(struct stored_profile *stored, const char *path,
			 const struct target *kernel, struct error *error)
{
	stored->summary = field_load(path, SUMMARY_VERSION, error);
	if (!stored->summary)
		return false;

	json_t *profile = json_at(stored->summary, "profile");
	if (!json_is_object(profile))
		return bad_input(error,
				 "%s holds no kernel profile, as it is from an earlier perfidy: "
				 "name the kernel/image beside it instead",
				 path);
	if (!json_says(stored->summary, "arch", kernel->arch))
		return bad_input(error, "%s is not of a run on %s", path, kernel->arch);
	if (!take_profile(&stored->features, profile, path, error))
		return false;
	return stored->features.evidence[EVIDENCE_SHOWN] ||
	       stored->features.evidence[EVIDENCE_NOT_SHOWN] ||
	       bad_input(error, "%s is of a run in which no witness was heard, as under --host",
			 path);
}

/* Of the first kernel's architecture, and like it as far as no --baseline flag says otherwise. */
static struct target_options options_baseline(const struct options *options,
					      const struct target *first)
{
	struct target_options baseline = options->baseline;

	baseline.arch = first->arch;
	baseline.settings = options->target.settings;
	baseline.qemu = first->qemu;
	baseline.append = baseline.append ?: options->target.append;
	if (!baseline.kernel && !baseline.fault) {
		baseline.kernel = options->target.kernel;
		baseline.fault = options->target.fault;
	}
	return baseline;
}

bool baseline_find(const struct options *options, const struct target *kernel,
		   struct target **baseline, struct stored_profile *stored, struct error *error)
{
	struct target_options wanted = options_baseline(options, kernel);
	const char *name = options->baseline.kernel ?: "";
	bool is_folder = *name && folder_has(name, SUMMARY_FILE);

	if (!options_have_baseline(options))
		return true;
	if (!is_folder && !ends_with(name, ".json")) {
		if (kernel->is_host && !wanted.kernel && !wanted.fault)
			return bad_input(error, "under --host, --baseline-append needs --baseline");
		*baseline = target_new(&wanted, error);
		return *baseline;
	}
	if (options->baseline.fault || options->baseline.append)
		return bad_input(error,
				 "%s is an earlier run, which is not booted: leave out "
				 "--baseline-fault and --baseline-append",
				 name);

	AUTO_FREE char *path = format("%s%s", name, is_folder ? "/" SUMMARY_FILE : "");

	return load_summary(stored, path, kernel, error);
}
