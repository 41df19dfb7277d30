/* One job of a campaign: a thread, and its guest or the two that it compares. */
#pragma once

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/campaign/engine.h"

struct job {
	const struct campaign *campaign;
	struct reproduction repro;
	void *engine_state;
	unsigned number; /* from 1 */
	unsigned boots_counted, losses_in_a_row;
};

/* Before each program, since another job may have got time back. */
void job_set_deadline(struct job *job);
bool job_is_over(const struct job *job);
/* The generator's program of that number. */
struct program job_generate(const struct job *job, uint64_t number);
/* Edges, if its kernel offers them. */
enum coverage_kind job_coverage(const struct job *job);
/* Decides whether the program runs with the kernel's own settings. */
void job_choose_settings(const struct job *job, struct numbered_program *next);

/* Counts a known crash, or triages a new failure, and frees it. True if it used the guest. */
bool job_investigate(struct job *job, struct failure *failure, const struct log *history,
		     uint64_t number);
/* The same, for those that turned up while it worked on another. */
void job_investigate_strays(struct job *job, uint64_t number);

void job_count_program(struct job *job, const struct numbered_program *ran);
void job_count_known(const struct job *job, const struct program *program,
		     const struct verdict *verdict);
/* Every guest that was given the program was lost, or none would boot. */
void job_count_loss(struct job *job, const struct numbered_program *next,
		    const struct error *error);
void job_count_boots(struct job *job);
