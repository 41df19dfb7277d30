#include "fuzzer/ledger/ledger_json.h"

#include <stdlib.h>
#include <string.h>

#include "replay/finding/privacy.h"
#include "replay/finding/remains.h"
#include "replay/finding/saved_report.h"

enum {
	ENTRY_VERSION = 1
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

json_t *entry_to_json(const struct entry *entry)
{
	const struct symptom *symptom = &entry->symptom;
	json_t *item = json_object();

	field_put(item, "name", field_string(entry->name));
	field_put(item, "oracle", field_string(symptom_promise(symptom)->name));
	field_put(item, "title", field_string(symptom->title));
	field_put(item, "key", field_string(symptom->key));
	field_put(item, "kind", field_string(symptom->kind));
	field_put(item, "quirk",
		  field_string(symptom->bug == NONE ? NULL : known_bugs[symptom->bug]->name));
	field_put(item, "returned",
		  field_string(symptom->returned ? symptom->returned->name : NULL));
	field_put(item, "confirmed", json_boolean(entry->is_confirmed));
	field_put(item, "private", json_boolean(entry->is_private));
	field_put(item, "settings", field_string(settings_name(entry->is_untuned)));
	field_put(item, "label", field_string(label_words[entry_label(entry)]));
	field_put(item, "baseline", answer_to_json(&entry->answer));
	field_put(item, "seconds_until_seen", field_seconds(entry->seen_after));
	field_put(item, "programs_until_seen", field_number(entry->programs_until_seen));
	field_put(item, "seconds_until_saved", field_seconds(entry->saved_after));
	field_put(item, "operations", field_number(entry->operations));
	field_put(item, "original_operations", field_number(entry->original_operations));
	field_put(item, "minimized", json_boolean(entry->is_minimized));
	field_put(item, "duplicates", field_number(entry->duplicates));
	field_put(item, "alike", field_number(entry->alike));
	field_put(item, "program_rate", field_rate(entry->rate));
	field_put(item, "reproducer_rate", field_rate(entry->reproducer_rate));
	return item;
}

static struct symptom take_symptom(struct field_reader *reader, const json_t *item)
{
	const char *oracle = field_take_string(reader, item, "oracle");
	const char *bug = json_string_value(json_object_get(item, "quirk")) ?: "";
	struct symptom symptom = { .is_crash = starts_with(oracle, "kernel."),
				   .is_hang = strcmp(oracle, "kernel.hang") == 0,
				   .oracle = oracle_named(oracle),
				   .bug = bug_named(bug) };
	int returned = bug_named(json_string_value(json_object_get(item, "returned")) ?: "");

	symptom.returned = returned == NONE ? NULL : known_bugs[returned];
	field_require(reader, "oracle", symptom.oracle != NONE);
	snprintf(symptom.kind, sizeof(symptom.kind), "%s", field_take_string(reader, item, "kind"));
	snprintf(symptom.title, sizeof(symptom.title), "%s",
		 field_take_string(reader, item, "title"));
	snprintf(symptom.key, sizeof(symptom.key), "%s", field_take_string(reader, item, "key"));
	return symptom;
}

static struct answer take_answer(struct field_reader *reader, const json_t *item)
{
	const json_t *object = json_object_get(item, "baseline");
	struct answer answer = { 0 };

	if (json_is_null(object))
		return answer;
	for (enum answer_kind kind = 0; kind < ANSWERS; kind++)
		if (strcmp(field_take_string(reader, object, "answer"), answer_words[kind]) == 0)
			answer.kind = kind;
	answer.rate = field_take_rate(reader, item, "baseline");
	snprintf(answer.reason, sizeof(answer.reason), "%s",
		 field_take_string(reader, object, "reason"));
	return answer;
}

static struct entry take_entry(struct field_reader *reader, const json_t *item)
{
	const char *name = field_take_string(reader, item, "name");

	field_require(reader, "name", *name && *name != '.' && !strchr(name, '/'));

	struct entry entry = {
		.name = format("%s", name),
		.symptom = take_symptom(reader, item),
		.is_confirmed = field_take_flag(reader, item, "confirmed"),
		.is_minimized = field_take_flag(reader, item, "minimized"),
		.is_expected = strcmp(field_take_string(reader, item, "label"),
				      label_words[LABEL_KNOWN]) == 0,
		.is_untuned = strcmp(json_string_value(json_object_get(item, "settings")) ?: "",
				     settings_name(true)) == 0,
		.answer = take_answer(reader, item),
		.duplicates = field_take_number(reader, item, "duplicates"),
		.alike = field_take_number(reader, item, "alike"),
		.seen_after = field_take_seconds(reader, item, "seconds_until_seen"),
		.saved_after = field_take_seconds(reader, item, "seconds_until_saved"),
		.programs_until_seen = field_take_number(reader, item, "programs_until_seen"),
		.operations = field_take_number(reader, item, "operations"),
		.original_operations = field_take_number(reader, item, "original_operations"),
		.rate = field_take_rate(reader, item, "program_rate"),
		.reproducer_rate = field_take_rate(reader, item, "reproducer_rate"),
	};
	entry.is_private = json_is_true(json_object_get(item, "private")) ||
			   (entry.symptom.bug == NONE && key_is_private(entry.symptom.key));
	return entry;
}

/* The counts would be out of date at once. */
void entry_print_file(const struct entry *entry, struct text *out)
{
	json_t *root = json_pack("{s:i}", "version", ENTRY_VERSION);

	json_object_update_new(root, entry_to_json(entry));
	json_object_del(root, "duplicates");
	json_object_del(root, "alike");
	field_put(root, "variant_of", field_string(entry->variant_of));
	field_print(root, false, out);
}

static bool load_file(struct entry *entry, const char *folder)
{
	char *path = format("%s/" ENTRY_FILE, folder);
	struct error ignored;
	json_t *root = is_real_file(path) ? field_load(path, ENTRY_VERSION, &ignored) : NULL;
	struct field_reader reader = { 0 };

	field_put(root, "duplicates", field_number(0));
	field_put(root, "alike", field_number(0));
	*entry = take_entry(&reader, root);
	free(entry->name);
	json_decref(root);
	free(path);
	return !reader.damaged;
}

/* When no file tells, the folder's name does: it begins with the oracle's. */
static bool guess_symptom(struct symptom *symptom, const char *name)
{
	char *oracle = format("%.*s", (int)strcspn(name, "-"), name);

	*symptom = (struct symptom){ .is_crash = starts_with(oracle, "kernel."),
				     .oracle = oracle_named(oracle),
				     .bug = NONE };
	snprintf(symptom->kind, sizeof(symptom->kind), "%s", name);
	snprintf(symptom->title, sizeof(symptom->title), "%s", name);
	snprintf(symptom->key, sizeof(symptom->key), "%s", name);
	free(oracle);
	return symptom->oracle != NONE;
}

static bool recover(struct entry *entry, const char *folder)
{
	struct text report = { 0 };
	struct error ignored;

	remains_read_file(folder, REPORT_FILE, &report, &ignored);

	char *operations = saved_report_field(&report, "operations") ?: format("%s", "");

	*entry = (struct entry){ .is_confirmed = remains_are_confirmed(folder),
				 .is_minimized = ends_with(operations, ", minimized"),
				 .operations = strtoul(operations, NULL, 10),
				 .rate = saved_report_rate(&report, "confirmed"),
				 .reproducer_rate = saved_report_rate(&report, "repro.c") };
	free(operations);
	text_free(&report);
	return remains_symptom(folder, &entry->symptom) ||
	       guess_symptom(&entry->symptom, basename(folder));
}

bool entry_load(struct entry *entry, const char *folder)
{
	if (!is_real_folder(folder) || (!load_file(entry, folder) && !recover(entry, folder)))
		return false;
	entry->name = format("%s", basename(folder));
	entry->is_private = entry->is_private || folder_is_private(folder);
	return true;
}

json_t *ledger_to_json(const struct ledger *ledger)
{
	json_t *entries = json_array(), *keys = json_array(), *kinds = json_array();

	for_each(entry, &ledger->entries)
		json_array_append_new(entries, entry_to_json(entry));
	for_each(key, &ledger->keys)
		json_array_append_new(keys, json_pack("{s:o, s:o, s:o, s:o, s:b}", "key",
						      field_string(key->key), "entry",
						      field_number(key->entry), "repeats",
						      field_number(key->repeats), "next_sample",
						      field_number(key->next_sample), "variant",
						      key->is_variant));
	/* A kind whose first failure is still being worked on has to count as unseen. */
	for_each(kind, &ledger->kinds)
		if (kind->is_settled)
			json_array_append_new(kinds,
					      json_pack("{s:o, s:o, s:o}", "kind",
							field_string(kind->kind), "folders",
							field_number(kind->folders), "passed_over",
							field_number(kind->passed_over)));
	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "entries", entries, "keys", keys, "kinds",
			 kinds, "triage_seconds", field_seconds(ledger->triage_time), "untriaged",
			 field_number(ledger->untriaged));
}

void ledger_from_json(struct ledger *ledger, const json_t *object, struct field_reader *reader)
{
	const json_t *entries = field_take_list(reader, object, "entries");
	const json_t *keys = field_take_list(reader, object, "keys");
	const json_t *kinds = field_take_list(reader, object, "kinds");

	for_each_item(item, entries)
		*vector_add(&ledger->entries) = take_entry(reader, item);
	for_each_item(item, keys) {
		struct ledger_key key = {
			.key = format("%s", field_take_string(reader, item, "key")),
			.entry = field_take_number(reader, item, "entry"),
			.repeats = field_take_number(reader, item, "repeats"),
			.next_sample = field_take_number(reader, item, "next_sample"),
			.is_variant = json_is_true(json_object_get(item, "variant")),
		};

		field_require(reader, "entry", key.entry < ledger->entries.count);
		*vector_add(&ledger->keys) = key;
	}
	for_each_item(item, kinds)
		*vector_add(&ledger->kinds) = (struct ledger_kind){
			.kind = format("%s", field_take_string(reader, item, "kind")),
			.folders = (unsigned)field_take_number(reader, item, "folders"),
			.passed_over = field_take_number(reader, item, "passed_over"),
			.is_settled = true,
		};
	ledger->triage_time = field_take_seconds(reader, object, "triage_seconds");
	ledger->untriaged = field_take_number(reader, object, "untriaged");
}

json_t *fixes_to_json(const struct fixes *fixes)
{
	json_t *list = json_array();

	for_each(fix, fixes)
		json_array_append_new(list, json_pack("{s:o, s:o}", "name", field_string(fix->name),
						      "title", field_string(fix->title)));
	return list;
}
