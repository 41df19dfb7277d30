/* The findings' folders in a campaign's. A failure to write ends the campaign. */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "replay/finding/folder.h"

/*
 * As finding_save(), into the scratch folder, and takes `more` over. It returns when the disk has
 * the files. The path is to be freed; NULL if it failed.
 */
char *shelves_stage(struct workspace *workspace, const struct finding *finding,
		    const struct target *target, json_t *more);
/* Takes the changes over, and writes finding.json and those of its views that they change. */
void shelves_update(struct workspace *workspace, const char *folder, json_t *changes);
/* Replaces the program and what follows from it, and takes `described` over. */
void shelves_improve(struct workspace *workspace, const char *folder, const struct finding *finding,
		     json_t *described);
/* Has the findings whose commands name one image name the other. */
void shelves_redirect(struct workspace *workspace, const char *from, const char *to);
/* Saves what finding_load() has to make up for: a missing finding.json, or private mark. */
void shelves_migrate(struct workspace *workspace);
/* That of a confirmed finding or a variant. Empty if there is none, or its owner has moved it away.
 */
struct program shelves_program(const struct workspace *workspace, const char *name);
