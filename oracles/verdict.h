/* Judges a run: follows it with the model, gathers the oracles' claims, and evaluates them. */
#pragma once

#include "model/situation.h"
#include "oracles/violation.h"

/* Oracles are numbered from 0. kernel.crash and kernel.hang are among them. */
int oracle_count(void);
const struct promise *oracle_promise(int oracle);
bool oracle_applies(int oracle, const struct features *features); /* to generated programs */
int oracle_named(const char *name);				  /* NONE if there is none */

struct verdict {
	VECTOR(struct violation) violations; /* in the order of the program */
	struct tally tally;
	struct situations situations;
	size_t followed; /* the operations that the model could follow, or SIZE_MAX for all */
};

/* Pure, and safe in any thread. A trace that returned counts one claim for each kernel.* oracle. */
struct verdict judge(const struct features *features, const struct program *program,
		     const struct trace *trace);
/*
 * The known bug that has this title and whose precondition the program meets, or NONE. With NULL,
 * any crash that the program may bring. Whether the kernel should lack it is not asked.
 */
int judge_crash(const struct features *features, const struct program *program, const char *title);
void verdict_free(struct verdict *verdict);
/* Those that a run on a sound kernel would most likely meet. The caller frees `items`. */
struct situations situations_foreseen(const struct features *features,
				      const struct program *program);

/* All that a sound kernel promises of a run, or what one oracle does. The caller frees `items`. */
struct claims claims_about(const struct features *features, const struct program *program,
			   const struct trace *trace, int oracle_or_none);
