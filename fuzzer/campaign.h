/* What a campaign's jobs share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "fuzzer/hole.h"
#include "fuzzer/ledger.h"
#include "fuzzer/options.h"
#include "replay/confirm.h"

struct known {
	uint64_t programs; /* that showed the quirk */
	size_t shortest;   /* in operations */
};

struct campaign {
	/* Fixed before the jobs start. */
	const struct options *options;
	const struct target *target;
	char *folder;
	unsigned jobs;
	uint64_t started;

	atomic_uint_fast64_t next_number, programs;
	atomic_uint_fast64_t first_boot_ended; /* --time counts from here */
	atomic_uint boots, running_jobs, triaging_jobs;
	atomic_bool is_stopping;
	pthread_mutex_t triage_turn; /* with --stop-on-finding, one job triages at a time */

	pthread_mutex_t lock; /* for all that follows, and for standard output */
	struct features features;
	struct hole hole;
	struct tally tally;
	uint64_t endings[ENDINGS], lost_programs, lost_guests;
	struct known known[QUIRKS];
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
