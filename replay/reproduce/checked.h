/* Whether a run in which nothing failed may pass: nothing checked is never a pass. */
#pragma once

#include "oracles/verdict.h"

enum checking {
	CHECKED_TO_ITS_END,
	CHECKING_LACKS_FEATURE,
	CHECKING_UNFINISHED,
	CHECKING_NO_CLAIM,
};

/* `why` may be NULL. It gets part of a line, unless the run was checked to its end. */
enum checking checking_of(const struct features *features, const struct program *program,
			  const struct trace *trace, const struct tally *tally, struct text *why);

/* Whether any of these bits of enum feature is not offered. `why` is as above. */
bool kernel_lacks(const struct features *features, uint64_t needs, struct text *why);

/* Says so on standard error, and returns the exit status for it. */
enum exit_status report_nothing_checked(const char *why);
