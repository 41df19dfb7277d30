/* How to tell a campaign's folder, and where it keeps what it has confirmed. */
#pragma once

#include "base/file.h"

#define STATE_FILE "state.json"
#define SUMMARY_FILE "summary.json"
#define FINDINGS_SHELF "findings"
#define VARIANTS_SHELF "variants"
#define UNCONFIRMED_SHELF "unconfirmed"
#define PENDING_SHELF "pending"
#define LOST_SHELF "lost"
/* In a finding's folder. The last two are views of the first. */
#define FINDING_FILE "finding.json"
#define REPORT_FILE "report.txt"
#define ENTRY_FILE "entry.json"

enum {
	SUMMARY_VERSION = 1,
	FINDING_VERSION = 1,
};

/* All that any release writes into a finding's folder. */
static const char *const finding_files[] = {
	REPORT_FILE,  "program.txt", "original.txt", "trace.txt",    "other-trace.txt",
	"repro.c",    "console.log", "log.txt",	     "culprits.txt", "kernel.config",
	"import.txt", ENTRY_FILE,    FINDING_FILE,   "seen.json",    "report-2.txt",
};

static const char *const confirmed_shelves[] = { FINDINGS_SHELF, VARIANTS_SHELF };

/* It may be running, or have been killed before its first summary. */
static inline bool folder_is_campaign(const char *folder)
{
	return folder_has(folder, SUMMARY_FILE) || folder_has(folder, STATE_FILE) ||
	       folder_has(folder, FINDINGS_SHELF) || folder_has(folder, UNCONFIRMED_SHELF) ||
	       folder_has(folder, PENDING_SHELF);
}

/* It has more than one of these, so any may be lost. */
static inline bool folder_is_finding(const char *folder)
{
	return folder_has(folder, FINDING_FILE) || folder_has(folder, REPORT_FILE) ||
	       folder_has(folder, "original.txt") || folder_has(folder, ENTRY_FILE);
}
