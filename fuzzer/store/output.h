/* The folder that a command writes to. */
#pragma once

#include "base/error.h"

enum output_kind {
	OUTPUT_CAMPAIGN,
	OUTPUT_FINDING,
	OUTPUT_PATCH,
};

/*
 * Creates `wanted`, or a new logs/DATE-TIME for NULL. Refuses one that another perfidy is using, or
 * that holds any name which the command may come to write. The caller frees the path; NULL sets
 * `error`.
 */
char *output_create(const char *wanted, enum output_kind kind, struct error *error);
/* Only the last of those checks, which creates nothing. */
bool output_is_free(const char *folder, enum output_kind kind, struct error *error);
/* Takes a folder that may hold results, unless another perfidy is using it. As above. */
char *output_claim(const char *wanted, struct error *error);
/* The folder that logs/latest points at, or NULL. The caller frees the path. */
char *output_latest(void);
/* Points logs/latest at a folder that was created for NULL. */
void output_mark_latest(const char *folder);
