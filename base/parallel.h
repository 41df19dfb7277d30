/* One function on several threads. */
#pragma once

/* Job 0 runs in the caller. Returns when all have; one that cannot be started is left out. */
void run_in_parallel(unsigned jobs, void (*work)(void *context, unsigned job), void *context);

unsigned core_count(void);
