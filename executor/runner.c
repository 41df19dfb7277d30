#include "executor/runner.h"

#include <errno.h>

#include "base/clock.h"
#include "executor/actor.h"
#include "executor/boot.h"
#include "executor/cgroups.h"
#include "executor/counters.h"
#include "executor/holds.h"
#include "executor/kcov.h"
#include "executor/perform.h"
#include "executor/probe.h"
#include "executor/supervisor.h"
#include "executor/survey.h"
#include "executor/warm.h"
#include "executor/ways.h"
#include "program/fragments/machine.h"
#include "program/fragments/passing.h"
#include "program/fragments/tasks.h"
#include "program/omission.h"
#include "program/raw.h"

#define SAMPLE_RATE_PATH "/proc/sys/kernel/perf_event_max_sample_rate"
#define TIME_PERCENT_PATH "/proc/sys/kernel/perf_cpu_time_max_percent"

static struct features features;
static uint32_t unprobed_code;
static long time_percent; /* as the guest booted; at 0 the kernel leaves the sample rate alone */

static VECTOR(struct known_pmu {
	char name[NAME_SIZE];
	long type;
}) pmus;

void runner_release(void)
{
	warm_release_all();
	supervisor_stop();
}

static uint32_t type_of_pmu(const char *name)
{
	for_each(pmu, &pmus)
		if (strcmp(pmu->name, name) == 0)
			return (uint32_t)pmu->type;

	struct known_pmu *pmu = vector_add(&pmus);
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	pmu->type = pmu_type(name);
	return (uint32_t)pmu->type;
}

static void resolve(struct op *open)
{
	enum source source = (enum source)open->arg[OPEN_SOURCE];

	perform_resolve(open);
	if (source == SOURCE_TRACEPOINT)
		open->attr.is.config = warm_tracepoint_id(open->name);
	else if (source == SOURCE_HARDWARE)
		catalog_encode(survey_encode(open->name), &open->attr);
	else if (source == SOURCE_PMU)
		open->attr.is.type = type_of_pmu(open->name);
	else if (source >= SOURCE_KPROBE && source <= SOURCE_TEST_AUX)
		open->attr.is.type = type_of_pmu(symbol_valued(source_choices, source)->word);
}

static void restore_sample_rate(void)
{
	set_sample_rate(USUAL_SAMPLE_RATE);
	if (time_percent > 0)
		write_number(TIME_PERCENT_PATH, time_percent);
}

/* perf_sample_event_took() never raises it again, so the last rate is the lowest. */
static void note_lowered_rate(void)
{
	long rate = time_percent > 0 ? read_number(SAMPLE_RATE_PATH, "") : 0;

	if (rate > 0 && rate != USUAL_SAMPLE_RATE) {
		arena->header.lowered_rate = (uint64_t)rate;
		restore_sample_rate();
	}
}

void runner_start(const struct features *known, struct text *greeting)
{
	if (!arena_create()) {
		text_add(greeting, "error the kernel has no memfd_create (CONFIG_TMPFS)\n");
		return;
	}
	features = *known;
	unprobed_code = perform_traced_code();
	if (!is_host(&features))
		time_percent = read_number(TIME_PERCENT_PATH, "");
	probe_kernel(&features);
	ways_probe(&features);
	if (!is_host(&features)) {
		kcov_open(&features);
		restore_sample_rate(); /* which a probe has lowered */
	}
	move_to_cpu(0);
	if (supervisor_start())
		features_print(&features, "", greeting);
	else
		text_add(greeting, "error the kernel cannot confine the actors: "
				   "it needs CONFIG_SECCOMP_FILTER\n");
}

static bool leaves_traces(void)
{
	for (int cpu = 0; cpu < MIN((int)features.cpus, GUEST_CPUS); cpu++)
		if ((uint64_t)free_breakpoint_slots(cpu) < features.breakpoint_slots)
			return true;
	return perform_traced_code() != unprobed_code || warm_tracepoint_has_program();
}

/* A task's events go off the PMU with the task. */
static bool takes_counters_of_cpus(const struct program *program)
{
	for_each(op, program)
		if (op->kind == OP_OPEN && op->arg[OPEN_SOURCE] >= SOURCE_HARDWARE &&
		    (op->arg[OPEN_TARGET] == TARGET_ALL || op->arg[OPEN_CGROUP] != NONE))
			return features.counters;
	return false;
}

/* perf_event_max_stack stays as it is while an event with callchains lingers. */
static void restore_sysctl(enum sysctl sysctl)
{
	for (int tries = 0; write_sysctl(sysctl, USUAL_SYSCTL(sysctl)) && errno == EBUSY; tries++) {
		if ((arena->header.spoils_guest |= tries == 500))
			break;
		clock_sleep(4 * MILLISECOND);
	}
}

/* A BPF map lets go of an event only after an RCU grace period. */
static void await_lingering_events(const struct program *program)
{
	bool matters = program_has(program, OP_SET_BPF) ||
		       program_needs(program) & (BIT(FEATURE_BREAKPOINTS) | BIT(FEATURE_UPROBES));

	for (uint32_t actor = 0; arena->header.ending && actor < MAX_ACTORS; actor++)
		access_map(BPF_MAP_DELETE_ELEM, arena->reader.events, actor, NULL);
	for (int tries = 0; matters && tries < 500 && leaves_traces(); tries++)
		clock_sleep(4 * MILLISECOND);
	/* The callchains that it defers would reach the next program's events. */
	if (!is_host(&features))
		restore_sysctl(SYSCTL_MAX_STACK);
	if (!takes_counters_of_cpus(program))
		return;
	for (int tries = 0; tries < 500 && !counters_are_free(features.counters) && counters_work();
	     tries++)
		clock_sleep(4 * MILLISECOND);

	/* A cgroup's events cannot be seen from here, but no later task will be in that cgroup. */
	if (!program_has(program, OP_JOIN))
		cgroups_renew();
}

/* The known bug cgroup-switch-stops-pmu. Only the hardware PMU is quick to ask. */
static bool may_have_stopped_pmu(const struct program *program)
{
	for_each(op, program)
		if (samples_cgroup_switches(op) && program_has(program, OP_REFRESH))
			return true;
	return features.counters && program_needs(program) & BIT(FEATURE_CGROUPS) &&
	       !counters_work();
}

/* The known bug aux-refunds-wrong-user. */
static bool may_have_misplaced_refund(const struct program *program)
{
	static const enum op_kind steps[] = { OP_MMAP, OP_DROP_PRIVILEGE, OP_MMAP_AUX };
	size_t done = 0;

	for_each(op, program)
		done += done < ARRAY_SIZE(steps) && op->kind == steps[done];
	return done == ARRAY_SIZE(steps);
}

static void restore_machine(const struct program *program)
{
	if (program_has(program, OP_SEND))
		close(receive_event());
	for_each(op, program)
		if (op->kind == OP_SYSCTL)
			restore_sysctl((enum sysctl)op->arg[0]);
	if (program_has(program, OP_PARANOID))
		set_paranoid(USUAL_PARANOID);
	if (program_has(program, OP_SAMPLE_RATE))
		restore_sample_rate();
	else
		note_lowered_rate();
	if (program_has(program, OP_HOTPLUG))
		set_second_cpu_online(1);
	/* That takes whole CPUs to find out, and only events on whole CPUs would notice. */
	if (program_has_trait(program, HOLDS_IN_MAP) && !omits(&features, OMIT_CPU_WIDE))
		await_lingering_events(program);

	if (program_appends_uprobe(program))
		tell_uprobe_events("-:perfidy/\n");

	/* A task that has been reaped may still be on another CPU, in its cgroup. */
	if (program_has(program, OP_JOIN)) {
		for (int cpu = GUEST_CPUS; cpu--;)
			move_to_cpu(cpu);
		cgroups_renew();
	}
	if (may_have_stopped_pmu(program) || may_have_misplaced_refund(program))
		arena->header.spoils_guest = true;
}

void runner_run(const void *request, size_t size, struct text *reply, struct text *coverage)
{
	if (!arena_load(request, size))
		return;
	/* First, so that it inherits none of the held events. */
	if (!supervisor_start())
		give_up("cannot start the process that runs programs");

	struct program program = arena_program();
	for_each(op, &program) {
		if (op_omission(&features, op) != NONE)
			give_up("it was sent an operation that is left out on this machine");
		if (op->kind == OP_IOCTL && !request_is_perfs(op->arg[IOCTL_REQUEST]))
			give_up("it was sent an ioctl that is not perf's");
		if (op->kind == OP_OPEN)
			resolve(op);
	}
	warm_prepare(&program);
	holds_prepare(&program);
	/* Its own setting would hide how low the kernel had taken the rate, so it is held from now.
	 */
	if (time_percent > 0 && program_has(&program, OP_SAMPLE_RATE))
		set_sample_rate(USUAL_SAMPLE_RATE);

	bool is_fit = supervisor_run(program_time_limit(&program));
	holds_finish(&program);
	restore_machine(&program);
	if (!is_fit)
		runner_release();
	arena_unload(reply);
	if (arena->manner.covers)
		kcov_collect((enum coverage_kind)arena->manner.covers, coverage);
}

int runner_resume(int argc, char **argv)
{
	int64_t index;

	if (argc != 3 || strcmp(argv[1], "resume") != 0 || !number_parse(argv[2], &index) ||
	    !arena_attach() || (uint64_t)index >= arena->op_count) {
		fputs("This is perfidy's executor. It runs as the first process of a guest.\n",
		      stderr);
		return STATUS_BAD_INPUT;
	}
	actor_resume((size_t)index);
}
