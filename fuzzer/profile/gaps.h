/* What a kernel offers that no generator uses. */
#pragma once

#include "program/features.h"

/* A line for each. `accepted` is the guest's reply to LINK_ACCEPTED. */
void gaps_print(const struct features *features, const char *accepted, struct text *out);
