/* The ledger and its entries as JSON. docs/campaigns.md describes an entry. */
#pragma once

#include "fuzzer/ledger/ledger.h"
#include "replay/json/fields.h"

json_t *entry_to_json(const struct entry *entry);
void entry_print_file(const struct entry *entry, struct text *out);
/*
 * From entry.json, or if that is damaged from the folder's other files. False if it is no finding's
 * folder at all. On success the caller frees the entry's name.
 */
bool entry_load(struct entry *entry, const char *folder);

json_t *ledger_to_json(const struct ledger *ledger);
void ledger_from_json(struct ledger *ledger, const json_t *object, struct field_reader *reader);
json_t *fixes_to_json(const struct fixes *fixes);
