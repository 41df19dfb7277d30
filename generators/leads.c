#include "generators/leads.h"

#include <string.h>

enum {
	DRAWS = 24,
	UNLED_EVERY = 4, /* a trace shows the last step only, and an earlier program may matter */
};

/* A part of a function's name, and what leads there. */
static const struct lead {
	const char *part;
	uint64_t kinds, sources;
} table[] = {
	{ "perf_read", BIT(OP_READ), 0 },
	{ "perf_event_read_local", BIT(OP_BPF_READ), 0 },
	{ "perf_poll", BIT(OP_POLL), 0 },
	{ "perf_show_fdinfo", BIT(OP_FDINFO), 0 },
	{ "perf_mmap", BIT(OP_MMAP), 0 },
	{ "perf_output", BIT(OP_MMAP), 0 },
	{ "ring_buffer", BIT(OP_MMAP), 0 },
	{ "munmap", BIT(OP_MUNMAP), 0 },
	{ "sys_close", BIT(OP_CLOSE), 0 },
	{ "perf_event_enable", BIT(OP_ENABLE) | BIT(OP_REFRESH) | BIT(OP_ENABLE_OWN), 0 },
	{ "perf_event_disable", BIT(OP_DISABLE) | BIT(OP_DISABLE_OWN), 0 },
	{ "perf_event_reset", BIT(OP_RESET), 0 },
	{ "perf_event_refresh", BIT(OP_REFRESH), 0 },
	{ "perf_event_period", BIT(OP_PERIOD), 0 },
	{ "perf_event_modify", BIT(OP_MODIFY), 0 },
	{ "set_output", BIT(OP_SET_OUTPUT), 0 },
	{ "_filter", BIT(OP_SET_FILTER), 0 },
	{ "bpf_prog", BIT(OP_SET_BPF), 0 },
	{ "prctl", BIT(OP_ENABLE_OWN) | BIT(OP_DISABLE_OWN) | BIT(OP_RENAME), 0 },
	{ "fasync", BIT(OP_ASYNC), 0 },
	{ "inherit_", BIT(OP_FORK) | BIT(OP_THREAD), 0 },
	{ "copy_process", BIT(OP_FORK) | BIT(OP_THREAD), 0 },
	{ "perf_event_exit_task", BIT(OP_FORK) | BIT(OP_THREAD), 0 },
	{ "execve", BIT(OP_EXEC), 0 },
	{ "setaffinity", BIT(OP_MOVE), 0 },
	{ "cgroup", BIT(OP_JOIN), 0 },
	{ "cpuhp", BIT(OP_HOTPLUG), 0 },
	{ "breakpoint", 0, BIT(SOURCE_BREAKPOINT) },
	{ "kprobe", 0, BIT(SOURCE_KPROBE) },
	{ "uprobe", 0, BIT(SOURCE_UPROBE) },
	{ "perf_trace", 0, BIT(SOURCE_TRACEPOINT) },
	{ "perf_tp_", 0, BIT(SOURCE_TRACEPOINT) | BIT(SOURCE_KPROBE) | BIT(SOURCE_UPROBE) },
	{ "_clock_event", 0, BIT(SOURCE_CPU_CLOCK) | BIT(SOURCE_TASK_CLOCK) },
	{ "swevent_hrtimer", 0, BIT(SOURCE_CPU_CLOCK) | BIT(SOURCE_TASK_CLOCK) },
	{ "x86_pmu", 0, BIT(SOURCE_HARDWARE) },
	{ "armpmu", 0, BIT(SOURCE_HARDWARE) },
};

_Static_assert(ARRAY_SIZE(table) <= 64 && OP_KINDS <= 64, "they are kept in masks");

void leads_add(struct leads *leads, const char *function)
{
	for (size_t row = 0; row < ARRAY_SIZE(table); row++)
		if (strstr(function, table[row].part))
			leads->rows |= BIT(row);
}

static int count_followed(const struct leads *leads, const struct program *program)
{
	uint64_t kinds = 0, sources = 0;
	int followed = 0;

	for_each(op, program) {
		kinds |= BIT(op->kind);
		sources |= op->kind == OP_OPEN ? BIT(op->arg[OPEN_SOURCE]) : 0;
	}
	for_each_bit(row, leads->rows)
		followed += table[row].kinds & kinds || table[row].sources & sources;
	return followed;
}

struct program generate_towards(const struct leads *leads, const struct features *features,
				const struct areas *areas, uint64_t seed, uint64_t number)
{
	struct program best = generate(features, areas, seed, number);
	int wanted = number % UNLED_EVERY ? count_bits(leads->rows) : 0;

	for (uint64_t draw = 1; draw < DRAWS && count_followed(leads, &best) < wanted; draw++) {
		struct program other = generate(features, areas, seed ^ draw << 56, number);
		bool is_better = count_followed(leads, &other) > count_followed(leads, &best);

		program_free(is_better ? &best : &other);
		if (is_better)
			best = other;
	}
	return best;
}
