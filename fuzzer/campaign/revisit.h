/* Comes back to the findings whose minimizing was cut short. */
#pragma once

#include "fuzzer/campaign/campaign.h"

/* Works on one, if one is due. True if it has flushed the session's queue for that. */
bool revisit_finding(const struct campaign *campaign, struct reproduction *repro);
