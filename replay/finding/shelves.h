/* How to tell a campaign's folder, and where it keeps what it has confirmed. */
#pragma once

#include "base/file.h"

#define VARIANTS_SHELF "variants"

static const char *const confirmed_shelves[] = { "findings", VARIANTS_SHELF };

/* It may be running, or have been killed before its first summary. */
static inline bool folder_is_campaign(const char *folder)
{
	return folder_has(folder, "summary.json") || folder_has(folder, "state.json") ||
	       folder_has(folder, "findings") || folder_has(folder, "unconfirmed") ||
	       folder_has(folder, "pending");
}
