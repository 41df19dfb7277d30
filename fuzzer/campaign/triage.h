/* Takes a campaign's failure from its first sight to its folder. */
#pragma once

#include "fuzzer/campaign/campaign.h"

#define UNNUMBERED UINT64_MAX /* in place of a program's number */

/*
 * Takes over a new failure of the program `number`. Either counts it and returns false, or flushes
 * the session's queue, works on the failure and saves it. `history`, unless it is NULL, is copied
 * to the failure in that case.
 */
bool triage(const struct campaign *campaign, struct reproduction *repro, struct failure *failure,
	    const struct log *history, uint64_t number);
/* Works on a failure that an earlier run left in pending/. False if there is none. */
bool triage_leftover(const struct campaign *campaign, struct reproduction *repro);
