#include "generators/leads.h"

#include <string.h>

enum {
	DRAWS = 24,
	UNLED_EVERY = 4, /* a trace shows the last step only, and an earlier program may matter */
};

/* A part of a function's name, and what leads there. */
static const struct lead {
	const char *part;
	op_set kinds;
	uint64_t sources;
} table[] = {
	{ "perf_read", KIND(OP_READ), 0 },
	{ "perf_event_read_local", KIND(OP_BPF_READ), 0 },
	{ "perf_poll", KIND(OP_POLL), 0 },
	{ "perf_show_fdinfo", KIND(OP_FDINFO), 0 },
	{ "perf_mmap", KIND(OP_MMAP), 0 },
	{ "perf_output", KIND(OP_MMAP), 0 },
	{ "ring_buffer", KIND(OP_MMAP), 0 },
	{ "munmap", KIND(OP_MUNMAP), 0 },
	{ "sys_close", KIND(OP_CLOSE), 0 },
	{ "perf_event_enable", KIND(OP_ENABLE) | KIND(OP_REFRESH) | KIND(OP_ENABLE_OWN), 0 },
	{ "perf_event_disable", KIND(OP_DISABLE) | KIND(OP_DISABLE_OWN), 0 },
	{ "perf_event_reset", KIND(OP_RESET), 0 },
	{ "perf_event_refresh", KIND(OP_REFRESH), 0 },
	{ "perf_event_period", KIND(OP_PERIOD), 0 },
	{ "perf_event_modify", KIND(OP_MODIFY), 0 },
	{ "set_output", KIND(OP_SET_OUTPUT), 0 },
	{ "_filter", KIND(OP_SET_FILTER), 0 },
	{ "bpf_prog", KIND(OP_SET_BPF), 0 },
	{ "prctl", KIND(OP_ENABLE_OWN) | KIND(OP_DISABLE_OWN) | KIND(OP_RENAME), 0 },
	{ "fasync", KIND(OP_ASYNC), 0 },
	{ "inherit_", KIND(OP_FORK) | KIND(OP_THREAD), 0 },
	{ "copy_process", KIND(OP_FORK) | KIND(OP_THREAD), 0 },
	{ "perf_event_exit_task", KIND(OP_FORK) | KIND(OP_THREAD), 0 },
	{ "execve", KIND(OP_EXEC), 0 },
	{ "setaffinity", KIND(OP_MOVE), 0 },
	{ "cgroup", KIND(OP_JOIN), 0 },
	{ "cpuhp", KIND(OP_HOTPLUG), 0 },
	{ "_aux", KIND(OP_MMAP_AUX), 0 },
	{ "perf_pmu_unregister", KIND(OP_REPLUG), 0 },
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

_Static_assert(ARRAY_SIZE(table) <= 64, "they are kept in a mask");

void leads_add(struct leads *leads, const char *function)
{
	for (size_t row = 0; row < ARRAY_SIZE(table); row++)
		if (strstr(function, table[row].part))
			leads->rows |= BIT(row);
}

static int count_followed(const struct leads *leads, const struct program *program)
{
	op_set kinds = 0;
	uint64_t sources = 0;
	int followed = 0;

	for_each(op, program) {
		kinds |= KIND(op->kind);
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
