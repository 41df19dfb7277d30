#pragma once

/* perf's clock and CLOCK_MONOTONIC differ by less than 0.2% and a microsecond. */
#define clock_drift(time) (((time) < 0 ? 0 : (time) / 512) + 1000L)

#define plus_drift(time) ((long)((unsigned long)(time) + clock_drift(time)))

#define minus_drift(time) ((long)((unsigned long)(time)-clock_drift(time)))
