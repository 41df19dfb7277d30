/* The steps from a failure that was seen once to one that can be reported. */
#pragma once

#include "replay/finding/finding.h"
#include "replay/reproduce/rerun.h"

#define WIDE_MARGIN (25 * MILLISECOND)
#define RERUN_BUDGET (20 * SECOND)

enum {
	STEADY_RUNS = 20 /* in which a difference has to show */
};

/* By how much the claim fails; UINT64_MAX unless it rests on the clock. */
uint64_t margin_of(const struct failure *failure);
/* Tries to make a timing failure larger, with one long delay. */
void reproduction_widen(struct reproduction *repro, struct failure *failure);

/*
 * Runs the best program again, on a fresh guest, and measures its rate. If it does not fail alone,
 * those that ran before it are tried too, and the guilty ones are joined to it.
 */
void finding_confirm(struct finding *finding, struct reproduction *repro);
/*
 * The same, for a failure that a search has just found at this rate. True if it is to be minimized:
 * a long program is, and is confirmed only by that.
 */
bool finding_confirm_found(struct finding *finding, struct reproduction *repro, struct rate rate);
void finding_minimize(struct finding *finding, struct reproduction *repro);
/* Confirms and minimizes a timing failure, keeping half of its margin throughout. */
void finding_minimize_widely(struct finding *finding, struct reproduction *repro);
/* Compiles repro.c, if there is a compiler, and measures its rate in the guest. */
void finding_try_reproducer(struct finding *finding, struct reproduction *repro);
