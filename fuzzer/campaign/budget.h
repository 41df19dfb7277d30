/* A campaign's time: what it has used in all its runs, what is left, and what it goes to now. */
#pragma once

#include "replay/json/paths.h"

struct usage {
	uint64_t time, fuzzing_time;
	uint64_t job_time; /* of all jobs together; their number may differ from run to run */
	uint64_t cpu_time, children_cpu_time, peak_kb;
};

enum activity {
	ASKING_THE_BASELINE,
	MINIMIZING,
	ACTIVITIES,
};

struct budget;

/* `limit` is --time, or 0. It is to be freed. */
struct budget *budget_new(uint64_t limit, unsigned jobs);
void budget_start(struct budget *budget);
/* The first boot has ended, and the limit counts from here. Later calls do nothing. */
void budget_start_fuzzing(struct budget *budget);
bool budget_is_fuzzing(const struct budget *budget);
/* Leaves the time since then out of the limit. */
void budget_refund(struct budget *budget, uint64_t since);
/* Once the jobs have ended, so that the state and the summaries agree. */
void budget_stop(struct budget *budget);

struct usage budget_usage(const struct budget *budget); /* only its first three are up to date */
uint64_t budget_run_time(const struct budget *budget);	/* of all jobs, in this run */
uint64_t budget_end(const struct budget *budget); /* on clock_now(); UINT64_MAX without a limit */

/* With 1 when a job begins it, and -1 when it is done. */
void budget_note(struct budget *budget, enum activity activity, int change);
const char *budget_activity(const struct budget *budget); /* NULL while all jobs fuzz */
/* Call it often. A long gap between two calls is a pause: perfidy had been stopped. */
void budget_watch(struct budget *budget);
unsigned budget_pauses(const struct budget *budget);

void budget_load(struct budget *budget, const json_t *state, struct field_reader *reader);
void budget_save(const struct budget *budget, json_t *state);
void budget_sum_up(const struct budget *budget, json_t *summary);
