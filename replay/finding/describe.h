/* finding.json, of which every text about a finding is a view. */
#pragma once

#include "replay/finding/finding.h"
#include "replay/json/paths.h"

/* `folder` is where it will be, or NULL. */
json_t *finding_describe(const struct finding *finding, const struct target *target,
			 const char *folder);
