/* Says on standard error how the work in a reproduction is going. */
#pragma once

#include "replay/reproduce/reproduction.h"

struct progress;

/* `started` is on clock_now(). The reproduction must outlive the reporter. */
struct progress *progress_start(const struct reproduction *repro, uint64_t started);
void progress_stop(struct progress *progress);
