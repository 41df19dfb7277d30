/* Says on standard error how the work in a lab is going. */
#pragma once

#include "replay/lab/lab.h"

struct progress;

/* `started` is on clock_now(). The lab must outlive the reporter. */
struct progress *progress_start(const struct lab *lab, uint64_t started);
void progress_stop(struct progress *progress);
