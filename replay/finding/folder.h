/* A finding's folder, written and read back. */
#pragma once

#include "replay/finding/describe.h"
#include "replay/finding/shelves.h"

/* finding.json comes after its views, since it marks the folder complete. */
static const char *const finding_texts[] = { REPORT_FILE, ENTRY_FILE, FINDING_FILE };

/* One of those. Outside a campaign, and while it is pending, it has no entry. */
void finding_print_text(const json_t *finding, const char *name, struct text *out);

/*
 * Creates the folder if need be, and replaces each file atomically. `more` has what a campaign adds
 * to finding.json, or is NULL.
 */
bool finding_save(const struct finding *finding, const struct target *target, json_t *more,
		  const char *folder, struct error *error);

/*
 * Its finding.json; failing that, as much of one as the other files tell. Never NULL. `damage`,
 * unless it is NULL, hears what is wrong with that file, if it is there.
 */
json_t *finding_load(const char *folder, struct text *damage);
