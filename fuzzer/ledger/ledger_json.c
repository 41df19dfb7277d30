#include "fuzzer/ledger/ledger_json.h"

#include <string.h>

#include "replay/finding/folder.h"
#include "replay/finding/privacy.h"
#include "replay/finding/symptom.h"

static const struct field entry_fields[] = {
	FIELD("confirmed", entry, is_confirmed),
	FIELD("seconds_until_seen", entry, seen_after),
	FIELD("programs_until_seen", entry, programs_until_seen),
	FIELD("seconds_until_saved", entry, saved_after),
	FIELD("operations", entry, operations),
	FIELD("original_operations", entry, original_operations),
	FIELD("minimized", entry, is_minimized),
	FIELD("program_rate", entry, rate),
	FIELD("reproducer_rate", entry, reproducer_rate),
	{ 0 },
};

static const struct field entry_counts[] = {
	FIELD("duplicates", entry, duplicates),
	FIELD("alike", entry, alike),
	{ 0 },
};

static const struct field key_fields[] = {
	FIELD("key", ledger_key, key),
	FIELD("entry", ledger_key, entry),
	FIELD("repeats", ledger_key, repeats),
	FIELD("next_sample", ledger_key, next_sample),
	FIELD("variant", ledger_key, is_variant),
	{ 0 },
};

static const struct field kind_fields[] = {
	FIELD("kind", ledger_kind, kind),
	FIELD("folders", ledger_kind, folders),
	FIELD("passed_over", ledger_kind, passed_over),
	{ 0 },
};

static const struct field ledger_fields[] = {
	FIELD("triage_seconds", ledger, triage_time),
	FIELD("untriaged", ledger, untriaged),
	{ 0 },
};

static json_t *answer_to_json(const struct answer *answer)
{
	if (answer->kind == ANSWER_UNASKED)
		return json_null();

	json_t *object = field_rate(answer->rate);
	field_put(object, "answer", field_string(answer_words[answer->kind]));
	field_put(object, "reason", field_string(answer->reason));
	return object;
}

json_t *entry_to_json(const struct entry *entry, bool has_counts)
{
	json_t *item = json_pack("{s:o}", "name", field_string(entry->name));

	symptom_put(&entry->symptom, item);
	field_put(item, "private", json_boolean(entry->is_private));
	field_put(item, "settings", field_string(settings_name(entry->is_untuned)));
	field_put(item, "label", field_string(label_words[entry_label(entry)]));
	field_put(item, "of_other_kernel", json_boolean(entry->is_of_other));
	field_put(item, "baseline", answer_to_json(&entry->answer));
	fields_put(item, entry_fields, entry);
	return has_counts ? fields_put(item, entry_counts, entry) : item;
}

struct entry entry_of(const json_t *finding, const struct symptom *symptom)
{
	struct entry entry = {
		.symptom = *symptom,
		.is_private = json_flag_at(finding, "private") ||
			      (symptom->bug == NONE && key_is_private(symptom->key)),
		.is_expected = json_says(finding, "label", label_words[LABEL_KNOWN]),
		.is_untuned = json_says(finding, "settings", settings_name(true)),
		.answer.rate = json_rate_at(finding, "baseline"),
	};

	for (enum answer_kind kind = 0; kind < ANSWERS; kind++)
		if (json_says(finding, "baseline.answer", answer_words[kind]))
			entry.answer.kind = kind;
	snprintf(entry.answer.reason, sizeof(entry.answer.reason), "%s",
		 json_string_at(finding, "baseline.reason"));
	fields_take(&(struct field_reader){ 0 }, finding, entry_fields, &entry);
	return entry;
}

bool entry_load(struct entry *entry, const char *folder)
{
	json_auto_t *finding = is_real_folder(folder) ? finding_load(folder, NULL) : NULL;
	const char *name = basename(folder);
	struct symptom symptom;

	/* When no file tells, the folder's name does: it begins with the oracle's. */
	if (!symptom_take(finding, &symptom))
		json_object_update_new(finding, json_pack("{s:s%, s:s, s:s, s:s}", "oracle", name,
							  strcspn(name, "-"), "title", name, "key",
							  name, "kind", name));
	if (!symptom_take(finding, &symptom))
		return false;
	*entry = entry_of(finding, &symptom);
	entry->name = format("%s", name);
	return true;
}

json_t *ledger_to_json(const struct ledger *ledger)
{
	json_t *entries = json_array(), *keys = json_array(), *kinds = json_array();

	for_each(entry, &ledger->entries)
		json_array_append_new(entries, entry_to_json(entry, true));
	for_each(key, &ledger->keys)
		json_array_append_new(keys, fields_put(json_object(), key_fields, key));
	/* A kind whose first failure is still being worked on has to count as unseen. */
	for_each(kind, &ledger->kinds)
		if (kind->is_settled)
			json_array_append_new(kinds, fields_put(json_object(), kind_fields, kind));
	return fields_put(
		json_pack("{s:o, s:o, s:o}", "entries", entries, "keys", keys, "kinds", kinds),
		ledger_fields, ledger);
}

static struct entry take_entry(struct field_reader *reader, const json_t *item)
{
	const char *name = json_string_at(item, "name");
	struct symptom symptom;

	field_require(reader, "name", *name && *name != '.' && !strchr(name, '/'));
	field_require(reader, "key", *json_string_at(item, "key"));
	field_require(reader, "oracle", symptom_take(item, &symptom));
	field_take_string(reader, item, "label");

	struct entry entry = entry_of(item, &symptom);
	entry.name = format("%s", name);
	fields_take(reader, item, entry_fields, &entry);
	fields_take(reader, item, entry_counts, &entry);
	return entry;
}

void ledger_from_json(struct ledger *ledger, const json_t *object, struct field_reader *reader)
{
	for_each_item(item, field_take_list(reader, object, "entries"))
		*vector_add(&ledger->entries) = take_entry(reader, item);
	for_each_item(item, field_take_list(reader, object, "keys")) {
		struct ledger_key *key = vector_add(&ledger->keys);

		fields_take(reader, item, key_fields, key);
		field_require(reader, "entry", key->entry < ledger->entries.count);
	}
	for_each_item(item, field_take_list(reader, object, "kinds")) {
		struct ledger_kind *kind = vector_add(&ledger->kinds);

		fields_take(reader, item, kind_fields, kind);
		kind->is_settled = true;
	}
	fields_take(reader, object, ledger_fields, ledger);
}
