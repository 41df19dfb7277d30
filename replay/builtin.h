/* The programs of corpus/, as they were when perfidy was built. */
#pragma once

#include "base/util.h"

struct builtin {
	const char *folder, *name; /* "known" and "orphan-gains-time" */
	const char *text;
};

struct builtins {
	struct builtin *items;
	size_t count, capacity;
};

/* By folder, then by name. Any thread may ask, and nobody frees them. */
const struct builtins *builtin_programs(void);
