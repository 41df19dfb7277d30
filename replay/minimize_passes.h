/* What the minimizer's passes share. */
#pragma once

#include "replay/minimize.h"

struct shrinker {
	struct program *best;
	const struct minimizing *how;
	struct rate rate;
	VECTOR(uint64_t) tried; /* hashes of candidates: none is judged twice, so passes end */
	unsigned improvements;
	bool gave_up;
};

/* Repairs the candidate, and makes it the best if it still fails. Frees it either way. */
bool shrinker_try(struct shrinker *shrinker, struct program *candidate);
/* The same, for the best program with one operation replaced. */
bool shrinker_try_op(struct shrinker *shrinker, size_t index, const struct op *op);

/* Makes those of a list of edits that `chosen` marks. */
typedef void editor(struct program *program, const bool *chosen, const void *edits);
/* Makes as many of the edits as it can, with one showing for each edit that it cannot make. */
void shrinker_sieve(struct shrinker *shrinker, editor *edit, const void *edits, size_t count);

void cut_actors(struct shrinker *shrinker);
void cut_operations(struct shrinker *shrinker);
void cut_pairs(struct shrinker *shrinker);
void simplify_order(struct shrinker *shrinker);
void simplify_kinds(struct shrinker *shrinker);
void simplify_fields(struct shrinker *shrinker);
void renumber(struct shrinker *shrinker);

void remove_operations(struct program *program, size_t first, size_t count);
