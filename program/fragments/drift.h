#pragma once

/* perf's clock and CLOCK_MONOTONIC differ by less than 0.2% and a microsecond. */
static inline long clock_drift(long time)
{
	return (time < 0 ? 0 : time / 512) + 1000;
}

static inline long plus_drift(long time)
{
	return time + clock_drift(time);
}

static inline long minus_drift(long time)
{
	return time - clock_drift(time);
}
