/*
 * Findings that may be security bugs: those that look like memory corruption or a lapse of
 * privilege. What is made to be published gets only their titles.
 */
#pragma once

#include "replay/finding/finding.h"

#define PRIVATE_REASON "it looks like memory corruption or a lapse of privilege"

/* By a finding's key alone, which for a crash is its title. */
bool key_is_private(const char *key);
/* Any new failure in the trace counts, since the program shows them all. */
bool recording_is_private(const struct recording *recording);
bool failure_is_private(const struct failure *failure);
bool finding_is_private(const struct finding *finding);
