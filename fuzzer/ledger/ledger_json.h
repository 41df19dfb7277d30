/* The ledger and its entries as JSON. */
#pragma once

#include "fuzzer/ledger/ledger.h"
#include "replay/json/paths.h"

/* In a finding's folder the counts would be out of date at once. */
json_t *entry_to_json(const struct entry *entry, bool has_counts);
/* As much as a finding.json tells. It has no name. */
struct entry entry_of(const json_t *finding, const struct symptom *symptom);
/* False if it is no finding's folder at all. On success the caller frees the entry's name. */
bool entry_load(struct entry *entry, const char *folder);

json_t *ledger_to_json(const struct ledger *ledger);
void ledger_from_json(struct ledger *ledger, const json_t *object, struct field_reader *reader);
