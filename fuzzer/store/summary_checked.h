/* One rule for a campaign that ends, and for one that is read back or merged. */
#pragma once

#include "replay/json/paths.h"

/* Whether that summary.json tells of a program that was checked to its end. `why` may be NULL. */
bool summary_has_checked(const json_t *summary, struct text *why);
