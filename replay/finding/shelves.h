/* How to tell a campaign's folder, and where it keeps what it has confirmed. */
#pragma once

#include "base/file.h"

#define STATE_FILE "state.json"
#define SUMMARY_FILE "summary.json"
#define FINDINGS_SHELF "findings"
#define VARIANTS_SHELF "variants"
#define UNCONFIRMED_SHELF "unconfirmed"
#define PENDING_SHELF "pending"

enum {
	SUMMARY_VERSION = 1
};

static const char *const confirmed_shelves[] = { FINDINGS_SHELF, VARIANTS_SHELF };

/* It may be running, or have been killed before its first summary. */
static inline bool folder_is_campaign(const char *folder)
{
	return folder_has(folder, SUMMARY_FILE) || folder_has(folder, STATE_FILE) ||
	       folder_has(folder, FINDINGS_SHELF) || folder_has(folder, UNCONFIRMED_SHELF) ||
	       folder_has(folder, PENDING_SHELF);
}
