/* The ledger and its entries as JSON. docs/campaigns.md describes an entry. */
#pragma once

#include "fuzzer/ledger/ledger.h"
#include "fuzzer/store/json_fields.h"

/* In a finding's folder: its entry, by which a campaign knows the folder again. */
#define ENTRY_FILE "entry.json"

json_t *entry_to_json(const struct entry *entry);
void entry_print_file(const struct entry *entry, struct text *out);
/* On success the caller frees the entry's name. */
bool entry_load_file(struct entry *entry, const char *folder, struct error *error);

json_t *ledger_to_json(const struct ledger *ledger);
void ledger_from_json(struct ledger *ledger, const json_t *object, struct field_reader *reader);
json_t *fixes_to_json(const struct fixes *fixes);
