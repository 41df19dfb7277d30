/* What a campaign's jobs share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "fuzzer/corpus.h"
#include "fuzzer/hole.h"
#include "fuzzer/ledger.h"
#include "fuzzer/operand.h"
#include "fuzzer/options.h"
#include "generators/leads.h"
#include "program/omission.h"
#include "replay/confirm.h"
#include "replay/pair.h"

struct known {
	uint64_t programs; /* that showed the quirk */
	size_t shortest;   /* in operations */
};

/* A feature that one of two kernels lacks, and the programs that differed for that. */
struct explanation {
	char feature[FEATURE_NAME_SIZE];
	uint64_t programs;
	size_t shortest;
};

/* What only `perfidy diff` has. */
struct diff_tally {
	struct features other_features;
	uint64_t compared[TOPICS];
	uint64_t unsteady; /* differences that were gone at the next runs */
	uint64_t shared_crashes;
	VECTOR(struct explanation) explained;
};

struct campaign {
	/* Fixed before the jobs start. */
	const struct options *options;
	const struct target *target;
	const struct target *other_target; /* NULL unless two kernels are compared */
	const struct operand *given;	   /* one for each operand; NULL to generate programs */
	const char *hunted;		   /* the title of --until, or NULL */
	struct leads leads;
	char *folder;
	unsigned jobs;
	uint64_t started;

	atomic_uint_fast64_t next_number, programs, omitted_programs;
	atomic_uint_fast64_t first_boot_ended; /* --time counts from here */
	atomic_uint boots, numbered_jobs, running_jobs, triaging_jobs;
	atomic_bool is_stopping;
	pthread_mutex_t triage_turn; /* with --stop-on-finding, one job triages at a time */

	pthread_mutex_t lock; /* for all that follows, and for standard output */
	struct features features;
	struct hole hole;
	struct tally tally;
	struct reach reach;
	struct corpus corpus; /* the native engine's */
	uint64_t endings[ENDINGS], lost_programs, lost_guests;
	struct known known[QUIRKS];
	struct diff_tally diff;
	struct ledger ledger;
	bool has_failed;
	struct error error;
	bool shows_status; /* the terminal's last line is the status line */
};

/* Stops the campaign, and keeps the first cause. Call it with the lock held. */
static inline void campaign_fail(struct campaign *campaign, const struct error *error)
{
	if (!campaign->has_failed)
		campaign->error = *error;
	campaign->has_failed = true;
	campaign->is_stopping = true;
}

/* When --time is up; UINT64_MAX without it. */
static inline uint64_t campaign_end(const struct campaign *campaign)
{
	uint64_t limit = campaign->options->time;

	return limit ? campaign->first_boot_ended + limit : UINT64_MAX;
}

static inline bool campaign_hunts(const struct campaign *campaign, const struct symptom *symptom)
{
	return campaign->hunted && symptom->is_crash &&
	       strcmp(symptom->title, campaign->hunted) == 0;
}

/* The confirmed finding that --until asked for, or NULL. Call it with the lock held. */
static inline const struct entry *campaign_catch(const struct campaign *campaign)
{
	for_each(entry, &campaign->ledger.entries)
		if (entry->is_confirmed && campaign_hunts(campaign, &entry->symptom))
			return entry;
	return NULL;
}

/* Runs one whose options, targets and given programs are set, and reports on it. */
enum exit_status campaign_run(struct campaign *campaign);

/* A thread's function: boots a guest and fuzzes until the campaign ends. */
void *job_run(void *campaign);

/*
 * Takes over a new failure of the program `number`. Either counts it and returns false, or flushes
 * the session's queue, works on the failure and saves it.
 */
bool triage(struct campaign *campaign, struct lab *lab, struct sighting *sighting, uint64_t number);

/* The rest are called with the lock held. */

void status_show(struct campaign *campaign, bool is_terminal);
void status_clear(struct campaign *campaign);
void status_announce(struct campaign *campaign, const struct entry *entry);

void summary_print(const struct campaign *campaign, struct text *out);
bool summary_save(const struct campaign *campaign, bool is_final, struct error *error);

static inline const char *entry_shelf(const struct entry *entry)
{
	return entry->is_confirmed ? "findings" : "unconfirmed";
}
