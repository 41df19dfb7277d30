/* What a campaign's jobs share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/file.h"
#include "fuzzer/campaign/engine.h"
#include "fuzzer/campaign/hole.h"
#include "fuzzer/campaign/numbers.h"
#include "fuzzer/campaign/suppression.h"
#include "fuzzer/feedback/corpus_file.h"
#include "fuzzer/ledger/ledger.h"
#include "fuzzer/options.h"
#include "fuzzer/profile/closing.h"
#include "fuzzer/profile/profile.h"
#include "fuzzer/profile/stored.h"
#include "fuzzer/store/history.h"
#include "fuzzer/store/kept_kernel.h"
#include "generators/leads.h"
#include "program/omission.h"
#include "replay/confirm/confirm.h"
#include "replay/finding/shelves.h"
#include "replay/operand.h"
#include "replay/reproduce/pair.h"

enum {
	KEPT_EXAMPLES = 5 /* of each kind of program that is no finding */
};

struct known {
	uint64_t programs; /* that showed the bug */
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
	struct closing shared; /* those by name */
	VECTOR(struct explanation) explained;
};

/* What a campaign has used up. */
struct usage {
	uint64_t time, fuzzing_time, job_time, cpu_time, children_cpu_time, peak_kb;
};

struct baseline {
	struct target *target; /* NULL if there is none to boot */
	struct stored_profile stored;
	struct session *model; /* without a guest: the jobs make theirs like it */
	struct features features;
	char hash[KERNEL_HASH_SIZE];
	char identity[KERNEL_HASH_SIZE]; /* of all that its answers depend on */
	/* These two change under the campaign's lock. */
	struct fixes fixes;
	uint64_t fixes_for; /* a hash of the flags that they and the profile were sought for */
};

#define FOR_OTHER_KERNELS 2	      /* no flags have this hash */
#define PROGRAM_OF_PROFILE UINT64_MAX /* in place of a program's number */

struct campaign {
	/* Fixed before the jobs start. */
	const struct options *options;
	const struct target *target;
	const struct target *other_target; /* NULL unless two kernels are compared */
	const struct operand *given;	   /* one for each operand; NULL to generate programs */
	const char *hunted;		   /* the title of --until, or NULL */
	struct leads leads;
	struct expected expected;
	struct baseline baseline;
	char *folder;
	struct scratch scratch;
	char kernel_hash[KERNEL_HASH_SIZE];
	char kernel_identity[KERNEL_HASH_SIZE]; /* with the fault and the command line */
	char *command;				/* the arguments, less --new-kernel */
	unsigned jobs;
	uint64_t started; /* this run of it; 0 before it and after it */
	bool is_resumed;
	uint64_t resumes, numbers_before;
	struct usage earlier; /* in the runs before this one */

	atomic_uint_fast64_t first_boot_ended; /* of this run; --time counts from here */
	atomic_uint numbered_jobs, running_jobs, triaging_jobs, replaying_jobs;
	atomic_uint pending_folders; /* that this run has made */
	atomic_uint pauses;	     /* times that perfidy was found to have been stopped */
	atomic_bool is_stopping;
	atomic_bool awaits_baseline;  /* while the first job asks it, the clock has not started */
	pthread_mutex_t profile_turn; /* one job completes the profiles, and the others copy them */
	struct features profiles[SIDES];
	pthread_mutex_t triage_turn; /* with --stop-on-finding, one job triages at a time */
	pthread_mutex_t log_turn; /* a guest's log is large as text, so one is written at a time */

	pthread_mutex_t lock; /* for all that follows; nobody waits for a disk sync with it held */
	struct numbers numbers;
	struct features features;
	struct hole hole;
	struct tally tally;
	struct reach reach;
	struct corpus corpus; /* the native engine's */
	struct corpus_file corpus_file;
	uint64_t programs, omitted_programs, shortened_programs, boots;
	uint64_t untuned_programs; /* that ran with the kernel's own settings */
	uint64_t former_programs;  /* that ended before the last --new-kernel */
	uint64_t endings[ENDINGS], lost_programs, lost_guests;
	struct known known[KNOWN_BUG_COUNT];
	struct diff_tally diff;
	struct ledger ledger;
	struct suppressions suppressions;
	struct paths leftovers; /* in pending/, for a job to take up */
	struct history history;
	struct text news; /* lines that have yet to be printed */
	bool has_failed, cannot_write;
	struct error error;
};

static inline bool campaign_can_resume(const struct campaign *campaign)
{
	return !campaign->other_target;
}

/* In this run or an earlier one. Call it with the lock held. */
static inline bool campaign_has_booted(const struct campaign *campaign)
{
	return campaign->features.release[0];
}

/* These three count all of its runs. */
static inline uint64_t campaign_age(const struct campaign *campaign)
{
	return campaign->earlier.time + (campaign->started ? clock_now() - campaign->started : 0);
}

static inline uint64_t campaign_fuzzing_time(const struct campaign *campaign)
{
	uint64_t since = campaign->first_boot_ended;

	return campaign->earlier.fuzzing_time + (since ? clock_now() - since : 0);
}

/* What all jobs together have spent. Their number may differ from one run to the next. */
static inline uint64_t campaign_job_time(const struct campaign *campaign)
{
	return campaign->earlier.job_time +
	       (campaign_age(campaign) - campaign->earlier.time) * campaign->jobs;
}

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

	return limit ? campaign->first_boot_ended + limit -
			       MIN(limit, campaign->earlier.fuzzing_time)
		     : UINT64_MAX;
}

static inline bool campaign_hunts(const struct campaign *campaign, const struct symptom *symptom)
{
	return campaign->hunted && symptom->is_crash && strcmp(symptom->key, campaign->hunted) == 0;
}

/* The confirmed finding that --until asked for, or NULL. Call it with the lock held. */
static inline const struct entry *campaign_catch(const struct campaign *campaign)
{
	for_each(entry, &campaign->ledger.entries)
		if (entry->is_confirmed && campaign_hunts(campaign, &entry->symptom))
			return entry;
	return NULL;
}

/* Whether it has found what it was to stop at. Call it with the lock held. */
static inline bool campaign_is_satisfied(const struct campaign *campaign)
{
	return (campaign->options->stop_on_finding &&
		ledger_count_labelled(&campaign->ledger, LABEL_NEW)) ||
	       campaign_catch(campaign);
}

/*
 * Gives a campaign of `perfidy fuzz` its folder, and what earlier runs have left there. It may
 * change the seed, and has the targets boot its own copies.
 */
bool campaign_open(struct campaign *campaign, struct options *options, struct target *target);
/* The same for `perfidy diff`, which always starts afresh. */
bool campaign_create(struct campaign *campaign);
/* If the kept kernel, which has that hash, is about to be replaced: keeps it for the findings. */
bool campaign_shelve_kernel(const struct campaign *campaign, const char *hash, struct error *error);
/* Runs one that is open, and whose options, targets and given programs are set, and reports on it.
 */
enum exit_status campaign_run(struct campaign *campaign);
void campaign_free(struct campaign *campaign);

/* A thread's function: boots a guest and fuzzes until the campaign ends. */
void *job_run(void *campaign);

/*
 * Takes over a new failure of the program `number`. Either counts it and returns false, or flushes
 * the session's queue, works on the failure and saves it. `history`, unless it is NULL, is copied
 * to the failure in that case.
 */
bool triage(struct campaign *campaign, struct reproduction *repro, struct failure *failure,
	    const struct log *history, uint64_t number);
/* Works on a failure that an earlier run left in pending/. False if there is none. */
bool triage_leftover(struct campaign *campaign, struct reproduction *repro);
/*
 * For a finding that is excused: those of its variants that --known does not name become findings,
 * to be labelled by themselves. It takes the lock.
 */
void campaign_promote_variants(struct campaign *campaign, size_t parent);

/* Takes the profile of the baseline, if there is one, and leaves no guest running. */
bool campaign_try_baseline(struct campaign *campaign, struct error *error);
/* Gives a job's sessions their profiles. The first to ask gets the witnesses' failures. */
bool campaign_profile(struct campaign *campaign, struct reproduction *repro,
		      struct failures *failures);
/* Whether the kernels have yet to be asked about an earlier finding, or about other flags. */
bool campaign_has_questions(const struct campaign *campaign);
/* For report.txt: which it is and what it did. Nothing if there is none. */
void campaign_tell_of_baseline(const struct campaign *campaign, const struct answer *answer,
			       struct text *out);
void campaign_ask_questions(struct campaign *campaign, struct session *kernel);

/* These take the lock themselves. A failure to write ends the campaign. */
bool campaign_take_number(struct campaign *campaign, uint64_t *number);
/* Adds the program to one of the campaign's counts, and never hands its number out again. */
void campaign_count_program(struct campaign *campaign, uint64_t *count,
			    const struct numbered_program *ran);
bool campaign_write(struct campaign *campaign, const char *folder, const char *name,
		    struct text *text, enum durability durability);
bool campaign_save_state(struct campaign *campaign, bool has_ended);
void campaign_save_entry(struct campaign *campaign, size_t index);
void campaign_save_summary(struct campaign *campaign, bool is_final);
bool campaign_rewrite_corpus(struct campaign *campaign);
void campaign_save_feedback(struct campaign *campaign); /* corpus.txt and coverage.txt */
/* A thread's function: saves all these now and then, until the jobs have ended. */
void *campaign_keep_saving(void *context);

/* The rest are called with the lock held. */

void campaign_fail_to_write(struct campaign *campaign, const struct error *error);
/* Saves the text as `name`.txt on a shelf, and empties it. */
void campaign_keep(struct campaign *campaign, const char *shelf, const char *name,
		   struct text *text);
void campaign_count_known(struct campaign *campaign, const struct program *program, int bug,
			  int oracle);
void campaign_count_ending(struct campaign *campaign, const struct features *features,
			   const struct numbered_program *next, const struct trace *trace);
void campaign_note_corpus_entry(void *context, const struct corpus_entry *entry,
				const struct marks *owned);
struct usage campaign_usage(const struct campaign *campaign);
struct totals campaign_totals(const struct campaign *campaign);
char *entry_folder(const struct campaign *campaign, const struct entry *entry); /* to be freed */

void summary_print(const struct campaign *campaign, struct text *out);
void summary_print_closing(const struct campaign *campaign, struct text *out);
json_t *summary_to_json(const struct campaign *campaign, bool is_final);

static inline const char *entry_shelf(const struct entry *entry)
{
	return entry->is_confirmed ? FINDINGS_SHELF : UNCONFIRMED_SHELF;
}
