/* Source files and lines for the frames of a crash report. */
#pragma once

#include "base/text.h"
#include "vm/target.h"

/*
 * Appends the report, with "FILE:LINE" after each frame and a line for each function inlined there.
 * It stays as it is without a matching vmlinux that has line tables, or without binutils.
 */
void crash_annotate(const struct target *target, const char *report, struct text *out);
