#include "vm/stopwatch.h"

#include <glob.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"

#define SAMPLE_INTERVAL (50 * MILLISECOND)
#define STRETCH (2 * SECOND)
#define STARVED_PERCENT 20
#define AFTERMATH (3 * SECOND)

/* A process is in the last of these that any of its threads is in. */
enum activity {
	ASLEEP,
	WANTS_TO_RUN,
	STOPPED,
};

static uint64_t cpu_time_of(pid_t process)
{
	clockid_t clock;

	return clock_getcpuclockid(process, &clock) == 0 ? clock_read(clock) : 0;
}

static enum activity thread_activity(const char *stat_path)
{
	AUTO(text) stat = { 0 };
	struct error ignored;

	file_read(stat_path, 4096, &stat, &ignored);

	const char *name_end = strrchr(text_string(&stat), ')') ?: "";
	if (starts_with(name_end, ") T") || starts_with(name_end, ") t"))
		return STOPPED;
	return starts_with(name_end, ") R") || starts_with(name_end, ") D") ? WANTS_TO_RUN : ASLEEP;
}

static enum activity activity_of(pid_t process)
{
	AUTO_FREE char *pattern = format("/proc/%d/task/*/stat", process);
	enum activity activity = ASLEEP;
	glob_t threads = { 0 };

	glob(pattern, GLOB_NOSORT, NULL, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		enum activity thread = thread_activity(threads.gl_pathv[i]);

		activity = MAX(activity, thread);
	}
	globfree(&threads);
	return activity;
}

struct stopwatch stopwatch_new(pid_t process)
{
	uint64_t now = clock_read(CLOCK_BOOTTIME);

	return (struct stopwatch){
		.process = process,
		.sampled_at = now,
		.stretch_start = now,
		.cpu_time = cpu_time_of(process),
	};
}

/* Ends the current stretch if it is long enough, and says whether the process sat it out. */
static bool was_starved(struct stopwatch *watch, uint64_t now)
{
	uint64_t length = now - watch->stretch_start;
	uint64_t usable = watch->elapsed - watch->elapsed_before_stretch;

	if (length < STRETCH)
		return false;
	watch->stretch_start = now;
	watch->elapsed_before_stretch = watch->elapsed;
	return usable < length / 100 * STARVED_PERCENT;
}

uint64_t stopwatch_read(struct stopwatch *watch)
{
	uint64_t now = clock_read(CLOCK_BOOTTIME), passed = now - watch->sampled_at;

	if (passed < SAMPLE_INTERVAL)
		return watch->elapsed;

	enum activity activity = activity_of(watch->process);
	uint64_t cpu_time = cpu_time_of(watch->process);
	uint64_t ran = cpu_time > watch->cpu_time ? cpu_time - watch->cpu_time : 0;
	/* One look at its state says nothing about a long stretch. */
	uint64_t observed = MIN(passed, 2 * SAMPLE_INTERVAL);

	watch->elapsed += activity == ASLEEP ? observed : MIN(ran, observed);
	if (was_starved(watch, now) || activity == STOPPED || passed > STRETCH)
		watch->paused_at = now;
	watch->sampled_at = now;
	watch->cpu_time = cpu_time;
	return watch->elapsed;
}

bool stopwatch_was_just_paused(struct stopwatch *watch)
{
	stopwatch_read(watch);
	return watch->paused_at && watch->sampled_at - watch->paused_at < AFTERMATH;
}
