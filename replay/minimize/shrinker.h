/* How the minimizer judges candidates: how often each runs, and on which job. */
#pragma once

#include "program/program.h"
#include "replay/reproduce/attempt.h"

enum {
	LONG_PROGRAM = 200 /* beyond what the passes other than cut_slices() are quick at */
};

struct minimizing {
	/* Runs a candidate once. Called on several threads, each with its own `job`. */
	struct attempt (*attempt)(void *context, unsigned job, const struct program *candidate);
	/* Takes evidence back, one call at a time. */
	void (*settle)(void *context, void *evidence, bool is_best_so_far);
	void *context;
	unsigned jobs;	   /* 0 is 1 */
	struct rate rate;  /* at which the program fails as it is */
	size_t end;	   /* as an attempt at it gives */
	bool is_costly;	   /* each showing costs a guest, while a miss is cheap */
	uint64_t deadline; /* on clock_now(); 0 for none */
};

struct shrinker {
	struct program *best;
	const struct minimizing *how;
	struct rate rate;
	VECTOR(uint64_t) tried; /* hashes of candidates: none is judged twice, so passes end */
	unsigned improvements;
	bool gave_up;
};

/* One run; more if the showing is suspect. Safe in any job. */
struct attempt shrinker_attempt(const struct shrinker *shrinker, unsigned job,
				const struct program *candidate);
/* Takes over the candidate, which has shown the failure. */
void shrinker_adopt(struct shrinker *shrinker, struct program *candidate, void *evidence);
void shrinker_discard(const struct shrinker *shrinker, void *evidence);
/* Runs the best program to learn its rate anew. */
void shrinker_measure(struct shrinker *shrinker);

/* Turns a copy of the best program into the candidate with that index. */
typedef void candidate_maker(struct program *candidate, size_t index, const void *context);
/*
 * Judges candidates in order, on all jobs, until one still fails, and makes that the best. Returns
 * its index, or `count`. Candidates are repaired first.
 */
size_t shrinker_try_each(struct shrinker *shrinker, candidate_maker *make, const void *context,
			 size_t count);
/* The same for one candidate, which it frees. */
bool shrinker_try(struct shrinker *shrinker, struct program *candidate);
/* So that the best program is no candidate. */
void shrinker_note_best(struct shrinker *shrinker);

/* Makes those of a list of edits that `chosen` marks. */
typedef void editor(struct program *program, const bool *chosen, const void *edits);
/* Makes as many of the edits as it can, with one showing for each edit that it cannot make. */
void shrinker_sieve(struct shrinker *shrinker, editor *edit, const void *edits, size_t count);
