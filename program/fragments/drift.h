#pragma once

/* perf's clock and CLOCK_MONOTONIC differ by less than 0.2% and a microsecond. */
#define plus_drift(time) ((long)(1000UL + (time) + ((time) < 0 ? 0 : (time) / 512)))

/* perf's clock and CLOCK_MONOTONIC differ by less than 0.2% and a microsecond. */
#define minus_drift(time) ((long)(-1000UL + (time) - ((time) < 0 ? 0 : (time) / 512)))

#define clock_drift(time) ((long)((unsigned long)plus_drift(time) - (time)))
