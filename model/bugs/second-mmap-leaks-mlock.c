#include "model/hook.h"

const struct known_bug second_mmap_leaks_mlock = {
	.name = "second-mmap-leaks-mlock",
	.symptom =
		"each further mmap of a ring takes its size from the user's perf_event_mlock_kb for good, so later rings count against RLIMIT_MEMLOCK",
	.cause =
		"perf_mmap_rb() charges the user again for a ring that exists, and perf_mmap_close() refunds once",
	.releases = { .has = "6.16.3 6.17.13 6.18.15 6.19.6 7.0.4 7.1.13 7.2.6 7.2.13 7.3.8 "
			     "7.3.11",
		      .lacks = "5.10.223 6.1.170 6.1.195 6.12.43 6.12.111 6.12.113 6.12.122" },
	.lingers = true,
	.on = { [ON_FACT] = bug_charges_process },
};
