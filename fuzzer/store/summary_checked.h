/* What a summary.json amounts to, for a campaign that ends and for one that is read back. */
#pragma once

#include "replay/json/paths.h"

/* Whether that summary.json tells of a program that was checked to its end. `why` may be NULL. */
bool summary_has_checked(const json_t *summary, struct text *why);
size_t summary_count_labelled(const json_t *summary, const char *label); /* findings */
