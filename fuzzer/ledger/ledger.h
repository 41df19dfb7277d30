/*
 * A campaign's memory of its failures: which are duplicates, and which are worth the time to
 * confirm and minimize. It reads no clock and takes no lock.
 */
#pragma once

#include "fuzzer/ledger/baseline.h"
#include "replay/finding/finding.h"
#include "replay/finding/shelves.h"

enum {
	MAX_UNCONFIRMED = 100 /* folders; further failures that do not come back are only counted */
};

enum label {
	LABEL_NEW,
	LABEL_ALREADY_THERE,
	LABEL_KNOWN,
	/* Of `diff`. */
	LABEL_FIXED,
	LABEL_ALLOWED,
	LABELS,
};

extern const char *const label_words[LABELS];

enum revisit {
	REVISIT_AT_ONCE,
	REVISIT_IN_TURN, /* once triage is within its share of the time */
	REVISIT_NEVER,
};

/* A folder in findings/ or unconfirmed/. */
struct entry {
	char *name;
	struct symptom symptom;
	bool is_confirmed, is_minimized, is_private;
	bool is_expected;     /* --known names it */
	bool is_untuned;      /* its guest had the kernel's own settings */
	bool is_of_other;     /* `diff` met it on the other kernel, and the first one answers */
	enum revisit revisit; /* if it is not minimized; each run begins anew */
	struct answer answer; /* the baseline's */
	uint64_t duplicates;
	uint64_t alike; /* untriaged failures of its kind, if it is the first of that kind */
	uint64_t seen_after, saved_after; /* since the campaign began */
	uint64_t programs_until_seen;
	uint64_t operations, original_operations;
	struct rate rate, reproducer_rate;
};

static inline enum label entry_label(const struct entry *entry)
{
	if (entry->symptom.blame == BLAME_NEITHER)
		return LABEL_ALLOWED;
	if (entry->is_expected)
		return LABEL_KNOWN;
	if (entry->answer.kind == ANSWER_SHOWS)
		return LABEL_ALREADY_THERE;
	return entry->is_of_other ? LABEL_FIXED : LABEL_NEW;
}

/* A key as it was seen or as it was after minimizing, and where it led. */
struct ledger_key {
	char *key;
	uint64_t entry;
	uint64_t repeats, next_sample;
	bool is_variant; /* of that entry */
};

struct ledger_kind {
	char *kind;
	uint64_t folders, in_triage;
	bool is_settled;      /* a triage of it has come to an end */
	uint64_t passed_over; /* since its last triage */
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
 * spent so far. Each yes is followed by ledger_settle() or ledger_put_off().
 */
bool ledger_admit(struct ledger *ledger, const struct symptom *seen, uint64_t work_time);

/* As a yes, for a failure that an earlier run of the campaign admitted. */
void ledger_readmit(struct ledger *ledger, const struct symptom *seen);
void ledger_put_off(struct ledger *ledger, const struct symptom *seen, uint64_t time_spent);
/* Copies an entry: one that the stored ledger lacks, or a former variant. */
void ledger_adopt(struct ledger *ledger, const struct entry *entry);

/* Whether settling on this would add no entry. */
bool ledger_knows(const struct ledger *ledger, const struct symptom *minimized, bool is_confirmed);

/* Returns the new entry, for the caller to complete, or NULL for a duplicate. */
struct entry *ledger_settle(struct ledger *ledger, const struct symptom *seen,
			    const struct symptom *minimized, bool is_confirmed,
			    uint64_t time_spent);

/* Counts a confirmed failure, and all that have its keys, with the finding at that index. */
void ledger_settle_as_variant(struct ledger *ledger, const struct symptom *seen,
			      const struct symptom *minimized, size_t finding, uint64_t time_spent);
/* The index of the finding of which it is a variant, or NONE. */
int ledger_parent_of(const struct ledger *ledger, const struct symptom *minimized);

/* A finding that is due for more minimizing, or NULL. It is not offered again until it is restated.
 */
struct entry *ledger_take_unfinished(struct ledger *ledger, uint64_t work_time);
/* Its former key still leads to it. */
void ledger_restate(struct ledger *ledger, size_t index, const struct entry *better);

void ledger_free(struct ledger *ledger);
