/* One job of a campaign: a thread, and its guest or the two that it compares. */
#pragma once

#include "fuzzer/campaign/campaign.h"

struct job {
	struct campaign *campaign;
	struct reproduction repro;
	struct failures witnesses; /* that failed while it took the profile */
	void *engine_state;
	unsigned number; /* from 1 */
	unsigned boots_counted, losses_in_a_row;
	struct crash last_crash; /* without a title, unless the last run ended in it */
};

bool job_is_over(const struct job *job);
/* Counts a known crash, or triages a new failure, and frees the failure. True if it used the
 * guest. */
bool job_investigate(struct job *job, struct failure *failure, uint64_t number);
/* Every guest that was given the program was lost, or none would boot. */
void job_count_loss(struct job *job, const struct numbered_program *next,
		    const struct error *error);
/* Decides whether the program runs with the kernel's own settings. */
void job_choose_settings(const struct job *job, struct numbered_program *next);
void job_count_boots(struct job *job);
/* See suppression.h. The first hears of every run, and how long it took. */
void job_charge_run(struct job *job, const struct run *run, uint64_t time);
void job_suppress_crashes(struct job *job, struct numbered_program *next);

/* The loops of `perfidy fuzz` and `perfidy diff`. */
void job_fuzz(struct job *job);
void job_compare(struct job *job);
