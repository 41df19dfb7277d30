/*
 * Crashes that have their finding, and keep coming. Each costs a guest, and a hang many seconds.
 * While they have had more than their share of the time, programs end before they would cause one
 * again.
 */
#pragma once

#include "fuzzer/campaign/workspace.h"
#include "replay/reproduce/failure.h"

enum {
	SUPPRESSION_PERCENT = 20
};

struct suppressions;

struct suppressions *suppressions_new(const struct workspace *workspace);
void suppressions_delete(struct suppressions *suppressions);
/* Time that was lost to a crash. It counts once that has its finding. */
void suppressions_charge(struct suppressions *suppressions, const struct crash *crash,
			 uint64_t time);
/* How many of a program's operations to run, when all jobs together have spent `work_time`. */
size_t suppressions_safe_length(struct suppressions *suppressions, const struct program *program,
				uint64_t work_time);
