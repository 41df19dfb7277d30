/* Runs a program again for one symptom, on both kernels if that is a difference. */
#pragma once

#include "replay/reproduce/reproduction.h"

/* Once. A run that shows it replaces `*seen`. */
enum showing reproduction_attempt(struct reproduction *repro, unsigned job,
				  const struct program *program, const struct symptom *symptom,
				  struct failure *seen);

/*
 * Runs a failure's program on all jobs, until its rate is known well enough or the budget is spent.
 * `*seen`, which starts empty, ends up as the showing with the shortest history.
 */
struct rate reproduction_measure(struct reproduction *repro, const struct failure *failure,
				 uint64_t budget, struct failure *seen);
