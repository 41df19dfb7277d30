/* Time in nanoseconds, by the monotonic clock unless another is named. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(uint64_t duration)
{
	return (struct timespec){ (time_t)(duration / SECOND), (long)(duration % SECOND) };
}

static inline void clock_sleep(uint64_t duration)
{
	struct timespec time = clock_timespec(duration);

	nanosleep(&time, NULL);
}
