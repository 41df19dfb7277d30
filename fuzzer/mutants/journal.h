/* mutants.jsonl: a heading, and a line for each mutant that was tried. Shards' files may be
 * concatenated. */
#pragma once

#include <stdio.h>

#include "replay/json/paths.h"

#define MUTANT_JOURNAL "mutants.jsonl"

enum {
	MUTANT_JOURNAL_VERSION = 1
};

/*
 * Adds its lines to `results`, by name, and opens it for more. Each heading in it must be this one.
 * NULL sets the error.
 */
FILE *mutant_journal_open(const char *folder, json_t *heading, json_t *results,
			  struct error *error);
/* Safe in any thread. */
bool mutant_journal_add(FILE *journal, json_t *line, struct error *error);
