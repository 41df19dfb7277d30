/* Finds a campaign's folder, and takes up what earlier runs have left there. */
#pragma once

#include "fuzzer/campaign/campaign.h"

/* Its targets are set. It may change the seed. A diff always starts afresh. */
bool campaign_open(struct campaign *campaign, struct error *error);
