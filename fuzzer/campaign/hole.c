#include "fuzzer/campaign/hole.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "program/fragments/records.h"

enum {
	INSTALLS = 9,
	PERIOD_MICROSECONDS = 500,
	PERIODS_BETWEEN = 8,
	RING_PAGES = 8,
};

struct times {
	uint64_t *items;
	size_t count, capacity;
};

static struct op open_on_first_cpu(int event)
{
	struct op op = op_new(OP_OPEN, 0);

	op.arg[ARG_EVENT] = event;
	op.arg[OPEN_SOURCE] = SOURCE_CPU_CLOCK;
	op.arg[OPEN_TARGET] = TARGET_ALL;
	op.arg[OPEN_CPU] = 0;
	return op;
}

static void add(struct program *program, enum op_kind kind, int64_t first, int64_t second)
{
	struct op op = op_new(kind, 0);

	op.arg[0] = first;
	op.arg[1] = second;
	program_add(program, &op);
}

struct program hole_program(const struct features *features)
{
	struct program program = { 0 };
	struct op sampler = open_on_first_cpu(0);

	if (offers(features, FEATURE_SECOND_CPU))
		add(&program, OP_MOVE, 0, 0);
	sampler.attr.is.sample_period = PERIOD_MICROSECONDS * MICROSECOND;
	sampler.attr.is.sample_type = PERF_SAMPLE_TIME;
	sampler.attr.is.use_clockid = 1;
	sampler.attr.is.clockid = CLOCK_MONOTONIC;
	program_add(&program, &sampler);
	add(&program, OP_MMAP, 0, RING_PAGES);
	for (int event = 1; event <= INSTALLS; event++) {
		struct op second = open_on_first_cpu(event);

		/* Each install falls at another point of the period. */
		add(&program, OP_SPIN,
		    PERIOD_MICROSECONDS * PERIODS_BETWEEN + PERIOD_MICROSECONDS * event / INSTALLS,
		    0);
		program_add(&program, &second);
	}
	add(&program, OP_SPIN, PERIOD_MICROSECONDS * PERIODS_BETWEEN, 0);
	add(&program, OP_DRAIN, 0, 0);
	return program;
}

static struct times sample_times(const struct trace *trace, size_t drain)
{
	struct records *records = allocate(sizeof(*records));
	size_t size = MIN(trace->results[drain].size, sizeof(*records));
	struct times times = { 0 };

	memcpy(records, trace_yielded(trace, drain), size);
	records->size = MIN(records->size, sizeof(records->data));
	for (const struct perf_event_header *at = NULL; (at = next_record(records, at));)
		if (at->type == PERF_RECORD_SAMPLE && at->size >= sizeof(*at) + sizeof(uint64_t))
			*vector_add(&times) =
				(uint64_t)record_field(at, sizeof(*at), sizeof(uint64_t));
	free(records);
	return times;
}

static int compare_times(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static uint64_t sort_for_median(struct times *times)
{
	qsort(times->items, times->count, sizeof(*times->items), compare_times);
	return times->items[times->count / 2];
}

/* The install that was under way at some time between two samples, or 0. */
static int64_t install_between(const struct program *program, const struct trace *trace,
			       uint64_t from, uint64_t to)
{
	for (size_t i = 0; i < program->count; i++) {
		const struct op *op = &program->items[i];
		const struct result *result = &trace->results[i];

		if (op->kind == OP_OPEN && op->arg[ARG_EVENT] && result->value >= 0 &&
		    result->begin < to && result->end > from)
			return op->arg[ARG_EVENT];
	}
	return 0;
}

struct hole hole_measure(const struct program *program, const struct trace *trace)
{
	struct hole hole = { .period = PERIOD_MICROSECONDS * MICROSECOND };
	struct times samples = sample_times(trace, program->count - 1), usual = { 0 },
		     across = { 0 };
	uint64_t widest[INSTALLS + 1] = { 0 };

	for (size_t i = 1; i < samples.count; i++) {
		uint64_t from = samples.items[i - 1], to = samples.items[i];
		int64_t install = install_between(program, trace, from, to);

		if (install)
			widest[install] = MAX(widest[install], to - from);
		else
			*vector_add(&usual) = to - from;
	}
	for_each_in_array(gap, widest)
		if (*gap)
			*vector_add(&across) = *gap;
	if (usual.count && across.count) {
		hole.installs = across.count;
		hole.usual_gap = sort_for_median(&usual);
		hole.install_gap = sort_for_median(&across);
		hole.longest_gap = across.items[across.count - 1];
	}
	free(samples.items);
	free(usual.items);
	free(across.items);
	return hole;
}
