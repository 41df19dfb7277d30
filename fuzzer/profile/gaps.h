/* What a kernel offers that no generator uses. */
#pragma once

#include "program/features.h"

/* A line for each. `survey` is the guest's reply to a survey of everything. */
void gaps_print(const struct features *features, const char *survey, struct text *out);
