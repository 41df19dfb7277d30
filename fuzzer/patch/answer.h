/* The screen, the reply and the page are views of patch.json, which docs/patch.md describes. */
#pragma once

#include "replay/json/paths.h"

#define ANSWER_FILE "patch.json"

enum {
	ANSWER_VERSION = 1
};

void answer_print_screen(const json_t *answer, const char *folder, struct text *out);
/* Writes that, reply.txt and patch.html. */
bool answer_save(json_t *answer, const char *folder, struct error *error);
