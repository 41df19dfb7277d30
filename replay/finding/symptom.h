/* A symptom's keys in a finding. */
#pragma once

#include "replay/json/paths.h"
#include "replay/reproduce/failure.h"

void symptom_put(const struct symptom *symptom, json_t *finding);
/* False unless it has a key, and an oracle that this perfidy knows. */
bool symptom_take(const json_t *finding, struct symptom *symptom);
/* The complaint in a key, or all of a crash's. The caller frees it. */
char *key_title(const char *key);
