#include "replay/emit/plain.h"

#include <inttypes.h>

#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/text.h"

#define MOST_LEAKS 10 /* descriptors */

static const char *times_over(struct emitter *emitter, const struct op *op, const char *first,
			      const char *second)
{
	if (op->arg[WORK_TIMES] == 1)
		return second ? phrase(emitter, "%s\n%s", first, second) : first;
	if (!second)
		return phrase(emitter, "for (int i = 0; i < $0; i++)\n\t%s", first);
	return phrase(emitter, "for (int i = 0; i < $0; i++) {\n\t%s\n\t%s\n}", first, second);
}

/* On arm64 a hit counts again if a signal's handler delays the store. */
static const char *plain_write(struct emitter *emitter, const struct op *op)
{
	const char *nearby = NULL;

	if (emitter->catches_signals &&
	    (!knows_arch(emitter) || is_arm64(emitter->reproducer->features)))
		return NULL;
	if (emitter->of_source[SOURCE_BREAKPOINT] > 1 || emitter->of_kind[OP_MODIFY])
		nearby =
			phrase(emitter,
			       "%s = 0; /* unwatched: QEMU forgets a hit only at a write nearby */",
			       watched_variable(emitter, op->arg[WORK_OBJECT] + WATCHED_VARIABLES));
	return times_over(emitter, op, "$v = 1;", nearby);
}

static const char *plain_work(struct emitter *emitter, const struct op *op)
{
	if (op->kind == OP_WRITE)
		return plain_write(emitter, op);
	if (op->kind == OP_CALL && !emitter->has_marker)
		return times_over(emitter, op,
				  phrase(emitter, "%s($1);",
					 emitter->of_source[SOURCE_UPROBE]
						 ? probed_function(emitter)
						 : "getpgid"),
				  NULL);
	/* Only a filter cares where a pulse says that it is. */
	if (op->kind == OP_PULSE && emitter->of_kind[OP_PULSE] == 1 &&
	    !emitter->of_kind[OP_SET_FILTER])
		return phrase(emitter,
			      "int test_pmu = must(open(\"/proc/test_pmu\", O_RDONLY));\n%s",
			      times_over(emitter, op,
					 "ioctl(test_pmu, _IO('$', 0), 0); /* a pulse */", NULL));
	return NULL;
}

/* Clocks that are only read promise nothing that rests on a switch. A race needs the timing. */
static bool any_sleep_will_do(const struct emitter *emitter)
{
	unsigned clocks = emitter->of_source[SOURCE_TASK_CLOCK] +
			  emitter->of_source[SOURCE_CPU_CLOCK] + emitter->of_source[SOURCE_DUMMY];

	return clocks == emitter->of_kind[OP_OPEN] && !emitter->of_kind[OP_MMAP] &&
	       !emitter->catches_signals && !emitter->is_repeated;
}

static const char *plain_nap(const struct emitter *emitter)
{
	if (any_sleep_will_do(emitter))
		return "usleep(5000);";
	/* This loop may end at a preemption, with no wakeup to trace. */
	if (emitter->of_kind[OP_NAP] > 2 || emitter->of_source[SOURCE_TRACEPOINT])
		return NULL;
	return "for (long before = context_switches(), us = 20; context_switches() == before; us *= 2)\n"
	       "\tusleep(us); /* leave the CPU at least once */";
}

static const char *plain_stop(struct emitter *emitter, const struct op *op, uint64_t threads)
{
	struct text stops = { 0 };

	if (stops_by_waiting(emitter, op))
		return "must(kill($0, SIGSTOP));\nmust(waitpid($0, NULL, WUNTRACED));\n"
		       "usleep(10000); /* it reports the stop before it leaves the CPU */";
	for_each_bit(thread, threads)
		text_add(&stops, "%smust(stop_task(%s));", stops.length ? "\n" : "",
			 task_variable(emitter, thread));
	return phrase_from(emitter, &stops);
}

static bool needs_aux_address(const struct emitter *emitter)
{
	return emitter->of_kind[OP_DRAIN_AUX] || emitter->of_kind[OP_MUNMAP];
}

static bool needs_real_file(const struct emitter *emitter, const struct op *map)
{
	for_each(op, emitter->program)
		if (op->attr.is.build_id)
			return true;
	return map->arg[FILE_OVERLAY] || map->arg[FILE_SHARED];
}

const char *plain_statements(struct emitter *emitter, size_t index)
{
	const struct op *op = &emitter->program->items[index];
	const struct step *step = &emitter->steps[index];
	bool is_alone = emitter->of_kind[op->kind] == 1;
	bool simply_succeeds =
		step->handling == CALL_MUST_SUCCEED && !step_keeps(step, VALUE_RESULT);

	if (op->kind == OP_SIGNALS && emitter->has_own_signal_handler)
		return "getppid(); /* any system call delivers what is pending */";
	if (op->kind == OP_NAP)
		return plain_nap(emitter);
	if (op->kind == OP_STOP)
		return plain_stop(emitter, op, step->stops);
	if (step_keeps(step, VALUE_WORD))
		return NULL;
	if (op_is(op, IS_WORKLOAD))
		return emitter->has_handlers ? NULL : plain_work(emitter, op);
	if (op->kind == OP_SPIN && emitter->of_kind[OP_SPIN] <= 2 && !emitter->rests_on_spin)
		return phrase(
			emitter,
			"for (long start = now(CLOCK_MONOTONIC); now(CLOCK_MONOTONIC) - start < %" PRId64
			";)\n"
			"\t; /* keep the CPU busy */",
			op->arg[0] * 1000);
	if (op->kind == OP_ASYNC && is_alone && simply_succeeds && is_one_task(emitter))
		return "must(fcntl($0, F_SETOWN, getpid()));\nmust(fcntl($0, F_SETSIG, SIGIO));\n"
		       "must(fcntl($0, F_SETFL, O_ASYNC));";
	if (op->kind == OP_MMAP_AUX && is_alone && simply_succeeds && !emitter->has_race &&
	    !needs_aux_address(emitter))
		return "$m->aux_offset = $m->data_offset + $m->data_size;\n"
		       "$m->aux_size = $1 * getpagesize();\n"
		       "must(mmap(NULL, $m->aux_size, $2, MAP_SHARED, $0, $m->aux_offset));";
	if (op->kind == OP_MAP_FILE && is_alone && !needs_real_file(emitter, op))
		return "mmap(NULL, 2 * getpagesize(), $1, $2, memfd_create(\"code\", 0), getpagesize());";
	return NULL;
}

/* The short way leaks a descriptor each time, and may fault in some heap. */
const char *setting_paranoid(struct emitter *emitter, const char *level)
{
	if (emitter->is_repeated || emitter->counts_faults ||
	    emitter->of_kind[OP_PARANOID] > MOST_LEAKS)
		return phrase(emitter, "set_paranoid(%s)", level);
	return phrase(
		emitter,
		"dprintf(open(\"/proc/sys/kernel/perf_event_paranoid\", O_WRONLY), \"%%d\", %s)",
		level);
}
