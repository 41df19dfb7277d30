/* Copies operations of one program into a draft, under the names and limits that hold there. */
#pragma once

#include "generators/draft.h"

/* What each of the source's names stands for in the draft; NONE until that is settled. */
struct splice {
	const struct program *source;
	int events[MOST_NAMES], actors[MOST_ACTORS], watches[WATCHED_VARIABLES];
};

struct splice splice_new(const struct program *source);

/*
 * A name whose event or actor was not copied is given to one that the draft has. An operation that
 * cannot come next, or that would drown the guest, is left out.
 */
void splice_copy(struct draft *draft, struct splice *splice, size_t first, size_t end);
/* The same without stepping the model. If it races, it does so in the draft's latest race. */
void splice_one(struct draft *draft, struct splice *splice, const struct op *original);

/* The first place from `index` on that is not inside a race or a workload's handlers. */
size_t next_seam(const struct program *program, size_t index);
