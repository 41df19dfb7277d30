/* The folder that a command writes to. */
#pragma once

#include "base/error.h"

/*
 * Creates `wanted`, or a new logs/DATE-TIME for NULL. Refuses one that holds earlier results or
 * that another perfidy is using. The caller frees the path; NULL sets `error`.
 */
char *output_create(const char *wanted, struct error *error);
/* Takes a folder that may hold results, unless another perfidy is using it. As above. */
char *output_claim(const char *wanted, struct error *error);
/* The folder that logs/latest points at, or NULL. The caller frees the path. */
char *output_latest(void);
/* Points logs/latest at a folder that was created for NULL. */
void output_mark_latest(const char *folder);
