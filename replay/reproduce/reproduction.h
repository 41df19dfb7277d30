/* Guests in which a failure is run again, and what turns up in them along the way. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "replay/reproduce/attempt.h"
#include "replay/reproduce/failure.h"

enum stage {
	STAGE_SEARCHING,
	STAGE_CONFIRMING,
	STAGE_FINDING_CULPRITS,
	STAGE_SHRINKING,
	STAGE_TRYING_REPRODUCER,
};

/* Its sessions have nothing queued. All zeroes, and a session, will do. */
struct reproduction {
	struct session *session;
	VECTOR(struct session *) helpers; /* on the same target: one for each further job */
	struct session *other;		  /* the kernel that it is compared with, or NULL */
	bool is_turned;			  /* those two have changed places */
	uint64_t deadline;		  /* for all work in it, on clock_now(); 0 for none */
	uint64_t shrinks_until;		  /* in place of each step's usual budget, unless 0 */
	bool keeps_wrong_results;	  /* among the strays; crashes are always kept */
	/* Optional. Hears of each improvement, one call at a time. */
	void (*improved)(void *context, const struct failure *best);
	void *context;

	/* For an onlooker. */
	atomic_int stage;
	atomic_size_t runs, finished_runs, checked_runs, best_operations, best_programs;

	pthread_mutex_t lock;	/* for what follows, while several jobs work */
	struct failures strays; /* failures other than the one that was looked for */
	atomic_bool has_failed; /* no guest could be had: see the error */
	struct error error;
};

void reproduction_free(struct reproduction *repro); /* but not its sessions */
unsigned reproduction_jobs(const struct reproduction *repro);
struct session *reproduction_session(const struct reproduction *repro, unsigned job);
void reproduction_retire_guests(struct reproduction *repro);
/* When a step must end that starts now and may take this long. */
uint64_t reproduction_allow(const struct reproduction *repro, uint64_t budget);
/* The same, for a step that makes the failure smaller. */
uint64_t reproduction_allow_shrinking(const struct reproduction *repro, uint64_t budget);

/* Interrupted, without a guest, or past its deadline. */
bool reproduction_must_stop(const struct reproduction *repro);
/* Whether that run was interrupted, or no guest can follow it. */
bool reproduction_gives_up(struct reproduction *repro, struct session *session,
			   const struct run *run);

/* How much a failure is wanted; 0 for not at all. */
struct wish {
	int (*merit)(const void *context, const struct symptom *symptom);
	const void *context;
};

struct wish wish_for(const struct symptom *symptom); /* that one, and no other */

/* Runs the program once. If it shows what is wished for, that run replaces `*seen`. */
enum showing reproduction_attempt_for(struct reproduction *repro, unsigned job,
				      const struct program *program, struct wish wish,
				      struct failure *seen);
/* Takes the failure over. Of each symptom the shortest is kept. */
void reproduction_keep_stray(struct reproduction *repro, struct failure *failure);
/* Gives a failure that has no console the present guest's. */
void reproduction_keep_console(struct reproduction *repro, struct failure *failure);
