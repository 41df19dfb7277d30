/* The folder that a command writes to. */
#pragma once

#include "base/error.h"

/*
 * Creates `wanted`, or a new logs/DATE-TIME for NULL. Refuses one that holds earlier results or
 * that another perfidy is using. The caller frees the path; NULL sets `error`.
 */
char *output_create(const char *wanted, struct error *error);
/* Points logs/latest at a folder that was created for NULL. */
void output_mark_latest(const char *folder);
