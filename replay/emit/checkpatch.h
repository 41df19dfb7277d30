/* What the kernel's checkpatch.pl wants of a selftest, and a mail has no room for. */
#pragma once

#include "base/text.h"

void add_for_checkpatch(const char *source, struct text *out);
