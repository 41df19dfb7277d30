/* How large a value can be at all, for a known bug that cannot say what it will be. */
#include "model/hook.h"
#include "program/fragments/drift.h"

/* Sums of a few of these still fit. */
#define LARGEST_BOUND (INT64_C(1) << 58)
/* perf's clock starts before CLOCK_MONOTONIC: on a busy host, by as long as a boot may take. */
#define EARLY_BOOT (300 * (int64_t)SECOND)

int64_t bounded_product(int64_t a, int64_t b)
{
	return (int64_t)MIN((__int128)a * b, LARGEST_BOUND);
}

static int64_t with_drift(uint64_t time)
{
	int64_t most = (int64_t)MIN(time, (uint64_t)LARGEST_BOUND);

	return most + 2 * clock_drift(most);
}

int64_t time_between(const struct model *model, size_t first, size_t op)
{
	const struct result *results = model->trace->results;

	return with_drift(results[op].end - MIN(results[first].begin, results[op].end));
}

int64_t time_since_boot(const struct model *model, size_t op)
{
	return with_drift(model->trace->results[op].end) + EARLY_BOOT;
}

int64_t most_time(const struct model *model, const struct event *event, size_t op)
{
	return bounded_product(time_between(model, event->opened_at, op), event->children_ever);
}

int64_t most_count(const struct model *model, const struct event *event, size_t op)
{
	int64_t most = bounded_product(most_time(model, event, op), FASTEST_GIGAHERTZ);

	if (event->encoding && !offers(model->features, FEATURE_STEADY_COUNTERS))
		most = bounded_product(most_time(model, event, op), LEAPING_GIGAHERTZ) +
		       LONGEST_LEAP;
	else if (counts_delays(event))
		most = bounded_product(time_since_boot(model, op), event->children_ever);
	return (int64_t)MIN((uint64_t)most, event->ever_counted.most);
}

struct range counted_since_reset(const struct event *event)
{
	struct range counted = event->dead_count;

	for_each_bit(actor, event->covers)
		range_add(&counted, event->children[actor].count);
	return counted;
}
