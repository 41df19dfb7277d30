#include "replay/finding/symptom.h"

#include <stdio.h>
#include <string.h>

#include "replay/reproduce/compare.h"

void symptom_put(const struct symptom *symptom, json_t *finding)
{
	field_put(finding, "oracle", field_string(symptom_promise(symptom)->name));
	field_put(finding, "title", field_string(symptom->title));
	field_put(finding, "key", field_string(symptom->key));
	field_put(finding, "kind", field_string(symptom->kind));
	field_put(finding, "quirk",
		  field_string(symptom->bug == NONE ? NULL : known_bugs[symptom->bug]->name));
	field_put(finding, "returned",
		  field_string(symptom->returned ? symptom->returned->name : NULL));
}

bool symptom_take(const json_t *finding, struct symptom *symptom)
{
	const char *oracle = json_string_at(finding, "oracle");
	int returned = bug_named(json_string_at(finding, "returned"));

	*symptom = (struct symptom){ .is_crash = starts_with(oracle, "kernel."),
				     .is_hang = json_says(finding, "oracle", "kernel.hang"),
				     .oracle = oracle_named(oracle),
				     .bug = bug_named(json_string_at(finding, "quirk")),
				     .returned = returned == NONE ? NULL : known_bugs[returned] };
	snprintf(symptom->kind, sizeof(symptom->kind), "%s", json_string_at(finding, "kind"));
	snprintf(symptom->title, sizeof(symptom->title), "%s", json_string_at(finding, "title"));
	snprintf(symptom->key, sizeof(symptom->key), "%s", json_string_at(finding, "key"));
	return symptom->key[0] &&
	       (symptom->oracle != NONE || json_says(finding, "oracle", kernels_agree.name));
}

char *key_title(const char *key)
{
	const char *joint = strstr(key, KEY_JOINT),
		   *start = joint ? joint + strlen(KEY_JOINT) : key;
	const char *end = strstr(start, KEY_JOINT) ?: strchr(start, '\0');

	return format("%.*s", (int)(end - start), start);
}
