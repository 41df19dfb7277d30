/*
 * The samples in tests/data/console/. A sample's first line is "# none", or "# crash: TITLE" with
 * "hang" or "init" for "crash".
 */
#pragma once

#include "base/text.h"

/* `expected` is the first line without its "# ", and `console` the rest. */
void for_each_sample(void (*check)(const char *expected, const char *console));

/* The console in NAME.txt. */
struct text read_sample(const char *name);
void for_each_sample_in(const char *pattern,
			void (*check)(const char *expected, const char *console));
