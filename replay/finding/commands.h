/* The commands that reproduce a finding, ready for a shell. */
#pragma once

#include "replay/json/paths.h"

/* Keeps what the commands will name. JSON holds only UTF-8, so other bytes go in KEY_bytes too. */
void argument_put(json_t *kernel, const char *key, const char *argument);

/* The one that runs its program. It begins a line. */
void finding_print_run(const json_t *details, const char *indent, struct text *out);
/* All of them, with a heading for each. */
void finding_print_commands(const json_t *finding, struct text *out);
