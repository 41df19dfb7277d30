/* Which kernel was booted, and how: as findings and summaries name it. */
#pragma once

#include "program/features.h"
#include "replay/json/paths.h"
#include "vm/target.h"

json_t *kernel_to_json(const struct features *features, const struct target *target);
/* In part of a line: the release, the architecture, the fault and what was appended. */
void kernel_describe_json(const json_t *kernel, struct text *out);
void kernel_describe(const struct features *features, const struct target *target,
		     struct text *out);
