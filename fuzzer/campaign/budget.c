#include "fuzzer/campaign/budget.h"

#include <sys/resource.h>

#include "base/clock.h"

#define PAUSE (2 * SECOND)

/* It needs no lock: while jobs run, only the atomic members change. */
struct budget {
	uint64_t limit;
	unsigned jobs;
	struct usage earlier;
	uint64_t started; /* 0 before this run, and after it */
	atomic_uint_fast64_t fuzzing_since, watched;
	atomic_int busy[ACTIVITIES];
	atomic_uint pauses;
};

static const struct field saved[] = {
	FIELD("seconds", usage, time),
	FIELD("fuzzing_seconds", usage, fuzzing_time),
	FIELD("job_seconds", usage, job_time),
	FIELD("cpu_seconds", usage, cpu_time),
	FIELD("children_cpu_seconds", usage, children_cpu_time),
	FIELD("peak_kb", usage, peak_kb),
	{ 0 },
};
static const struct field *const resources = &saved[3];

struct budget *budget_new(uint64_t limit, unsigned jobs)
{
	return duplicate(&(struct budget){ .limit = limit, .jobs = jobs }, sizeof(struct budget));
}

void budget_start(struct budget *budget)
{
	budget->watched = budget->started = clock_now();
}

void budget_start_fuzzing(struct budget *budget)
{
	atomic_compare_exchange_strong(&budget->fuzzing_since, &(uint_fast64_t){ 0 }, clock_now());
}

bool budget_is_fuzzing(const struct budget *budget)
{
	return budget->fuzzing_since;
}

/* A refund may have moved the start a little past the present. */
static uint64_t time_since(uint64_t start)
{
	uint64_t now = clock_now();

	return start ? now - MIN(start, now) : 0;
}

void budget_refund(struct budget *budget, uint64_t since)
{
	budget->fuzzing_since += time_since(since);
}

struct usage budget_usage(const struct budget *budget)
{
	struct usage usage = budget->earlier;

	usage.time += time_since(budget->started);
	usage.fuzzing_time += time_since(budget->fuzzing_since);
	usage.job_time += budget_run_time(budget);
	return usage;
}

static uint64_t cpu_time_of(const struct rusage *usage)
{
	return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND +
	       (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * MICROSECOND;
}

static struct usage whole_usage(const struct budget *budget)
{
	struct usage usage = budget_usage(budget);
	struct rusage own, children;

	if (budget->started && !getrusage(RUSAGE_SELF, &own) &&
	    !getrusage(RUSAGE_CHILDREN, &children)) {
		usage.cpu_time += cpu_time_of(&own);
		usage.children_cpu_time += cpu_time_of(&children);
		usage.peak_kb = MAX(usage.peak_kb, (uint64_t)own.ru_maxrss);
	}
	return usage;
}

void budget_stop(struct budget *budget)
{
	budget->earlier = whole_usage(budget);
	budget->fuzzing_since = budget->started = 0;
}

uint64_t budget_run_time(const struct budget *budget)
{
	return time_since(budget->started) * budget->jobs;
}

uint64_t budget_end(const struct budget *budget)
{
	return budget->limit ? budget->fuzzing_since + budget->limit -
				       MIN(budget->limit, budget->earlier.fuzzing_time)
			     : UINT64_MAX;
}

void budget_note(struct budget *budget, enum activity activity, int change)
{
	budget->busy[activity] += change;
}

const char *budget_activity(const struct budget *budget)
{
	if (!budget->fuzzing_since)
		return "booting";
	if (budget->busy[ASKING_THE_BASELINE])
		return "asking the baseline";
	return budget->busy[MINIMIZING] ? "minimizing a failure" : NULL;
}

void budget_watch(struct budget *budget)
{
	budget->pauses += time_since(atomic_exchange(&budget->watched, clock_now())) > PAUSE;
}

unsigned budget_pauses(const struct budget *budget)
{
	return budget->pauses;
}

void budget_load(struct budget *budget, const json_t *state, struct field_reader *reader)
{
	fields_take(reader, state, saved, &budget->earlier);
}

void budget_save(const struct budget *budget, json_t *state)
{
	struct usage usage = whole_usage(budget);

	fields_put(state, saved, &usage);
}

void budget_sum_up(const struct budget *budget, json_t *summary)
{
	struct usage usage = whole_usage(budget);

	field_put(summary, "jobs", field_number(budget->jobs));
	field_put(summary, "seconds", field_seconds(usage.time));
	field_put(summary, "fuzzing_seconds", field_seconds(usage.fuzzing_time));
	field_put(summary, "resources", fields_put(json_object(), resources, &usage));
}
