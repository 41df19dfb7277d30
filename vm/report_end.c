#include "vm/report_end.h"

#include <string.h>

#include "vm/crash.h"

#define SANITIZER_RULE "=================================================================="

static const char *closing_line(const char *headline)
{
	const char *marker = strstr(headline, "---[ end ") ?: strstr(headline, SANITIZER_RULE);
	const char *lockdep_trace = strstr(headline, "stack backtrace:");

	return marker || !lockdep_trace ? marker : strstr(lockdep_trace, "</TASK>");
}

bool reports_have_ended(const char *text)
{
	bool has_report = false;
	struct crash crash;

	while (crash_find(text, strlen(text), &crash)) {
		/* After a hang, other CPUs may still add their traces. */
		const char *last = crash.is_hang || crash.awaits_another
					   ? NULL
					   : closing_line(text + crash.headline);

		text = last ? strchr(last, '\n') : NULL;
		if (!text)
			return false;
		has_report = true;
	}
	return has_report;
}
