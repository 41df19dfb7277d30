/* What a finding was seen on: the kernel's build, its configuration, and the machine. */
#pragma once

#include "replay/finding/finding.h"
#include "replay/json/fields.h"

void finding_put_setup(const struct finding *finding, const struct target *target, json_t *details);
/* All of the configuration, or nothing if it is unknown. */
void finding_add_config(const struct finding *finding, const struct target *target,
			struct text *out);
