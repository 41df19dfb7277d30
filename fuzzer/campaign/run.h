/* Starts the jobs, watches over them, and sums up. */
#pragma once

#include "fuzzer/campaign/campaign.h"

/* Opens a campaign whose targets are set, runs it, and reports on it. */
enum exit_status campaign_run(struct campaign *campaign);
