/* What became of the mutants, function by function. */
#pragma once

#include "replay/json/paths.h"

/* `chosen` is a list from mutants.json, and `results` has the journal's lines by name. */
void mutants_print(const json_t *chosen, const json_t *results, struct text *out);
