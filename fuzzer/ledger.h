/*
 * A campaign's memory of its failures: which are duplicates, and which are worth the time to
 * confirm and minimize. It reads no clock and takes no lock.
 */
#pragma once

#include "replay/finding.h"

/* A folder in findings/ or unconfirmed/. */
struct entry {
	char *name;
	struct symptom symptom;
	bool is_confirmed, is_minimized;
	uint64_t duplicates;
	uint64_t seen_after, saved_after; /* since the campaign began */
	uint64_t programs_until_seen;
	size_t operations, original_operations;
	struct rate rate, reproducer_rate;
};

struct ledger {
	VECTOR(struct entry) entries;
	VECTOR(struct ledger_key) keys;
	VECTOR(struct ledger_kind) kinds;
	bool admits_all;    /* as when each program was named by the user */
	const char *hunted; /* a kind that is never passed over for want of time, or NULL */
	uint64_t triage_time;
	uint64_t untriaged; /* failures that were passed over and match no entry */
};

/*
 * Counts a new failure, and says whether to triage it. `work_time` is what all jobs together have
 * spent so far. Each yes is followed by ledger_settle().
 */
bool ledger_admit(struct ledger *ledger, const struct symptom *seen, uint64_t work_time);

/* Whether settling on this would add no entry. */
bool ledger_knows(const struct ledger *ledger, const struct symptom *minimized, bool is_confirmed);

/* Returns the new entry, for the caller to complete, or NULL for a duplicate. */
struct entry *ledger_settle(struct ledger *ledger, const struct symptom *seen,
			    const struct symptom *minimized, bool is_confirmed,
			    uint64_t time_spent);

size_t ledger_count(const struct ledger *ledger, bool is_confirmed);
void ledger_free(struct ledger *ledger);
