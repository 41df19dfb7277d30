/* The programs of corpus/, as they were when perfidy was built. */
#pragma once

#include "program/program.h"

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
/* NAME, FOLDER/NAME or FOLDER. */
bool builtin_goes_by(const struct builtin *builtin, const char *name);
/* By NAME or FOLDER/NAME; a known bug's comes first. NULL if there is none. */
const struct builtin *builtin_named(const char *name);
/* False if there is no such program. */
bool builtin_parse(const char *folder, const char *name, struct program *program);
