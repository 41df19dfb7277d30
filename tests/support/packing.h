/* Compressed inputs for tests. */
#pragma once

#include "base/text.h"

/* `filter` is one of ARCHIVE_FILTER_..., and its output at most 4 KiB. */
void add_packed(struct text *out, int filter, const char *bytes, size_t size);
