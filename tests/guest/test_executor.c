/* The executor and sessions, on each kernel. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "program/omission.h"
#include "tests/support/booted.h"
#include "vm/guest_state.h"

static struct error error;

static struct trace trace_of(const struct program *program)
{
	return booted_run(program, (struct manner){ 0 }).trace;
}

static int run_source(const char *name, const char *source)
{
	return booted_run_source(name, source, (struct manner){ 0 });
}

static const char *output_of(const char *script)
{
	static char output[256];
	char *const arguments[] = { "-c", (char *)script, NULL };
	struct guest_exec exec = { .binary = "/bin/sh", .arguments = arguments };
	struct guest *guest = session_guest(booted.session, &error);

	assert_non_null(guest);
	assert_int_equal(guest_exec(guest, &exec, &error), GUEST_REPLIED);
	strncpy(output, text_string(&exec.output), sizeof(output) - 1);
	text_free(&exec.output);
	text_free(&exec.errors);
	return output;
}

static void assert_machine_is_as_new(void)
{
	static const char source[] =
		HEADING "t0: resources #> free_slots=12 pinned_kb=0\n"
			"t0: open e0 cpu-clock freq sample_freq=100000 disabled\n"
			"t0: open e1 tracepoint name=" CALL_ENTRY_TRACEPOINT "\n"
			"t0: query_bpf e1 #> = 0\n"
			"t0: move 1\n"
			"t0: drop_privilege\n"
			"t0: open e2 dummy #> -EACCES\n";

	assert_int_equal(run_source("afterwards", source), 0);
}

static void every_operation_does_its_job_and_leaves_nothing(void **state)
{
	struct examples examples = booted_examples();
	int surprises = 0;

	(void)state;
	if (strcmp(booted.kernel, "fault") ==
	    0) /* which lacks only rdpmc, what is newer, and parallel CPUs */
		assert_int_equal(examples.lacking & ~(BIT(FEATURE_USER_READS) | BIT(FEATURE_HOLDS) |
						      BIT(FEATURE_FDINFO) | BIT(FEATURE_REPLUG)),
				 0);
	for_each(example, &examples) {
		for (int round = 0; round < 3; round++)
			surprises += run_source(example->name, example->source.data);
		assert_machine_is_as_new();
	}
	assert_int_equal(surprises, 0);
	assert_true(examples.kinds == KIND(OP_KINDS) - 1);
	assert_int_equal(session_boots(booted.session), 1);
	examples_free(&examples);
}

static void only_the_fault_kernel_gives_coverage(void **state)
{
	const uint64_t aids = BIT(FEATURE_KCOV) | BIT(FEATURE_FAIL_NTH);
	struct program program =
		parse_source("covered", HEADING "t0: open e0 dummy\nt0: read e0\n");
	struct run run = booted_run(&program, (struct manner){ .covers = COVER_EDGES });
	bool has_them = strcmp(booted.kernel, "fault") == 0;

	(void)state;
	assert_int_equal(trace_finished(&run.trace, &program), program.count);
	assert_int_equal(run.coverage.edges.count > 0, has_them);
	assert_int_equal(features_lacking(session_features(booted.session)) & aids,
			 has_them ? 0 : aids);
	run_free(&run);
	program_free(&program);
}

static void programs_run_after_a_binary(void **state)
{
	(void)state;
	for (int round = 0; round < 2; round++) {
		assert_string_equal(output_of("echo hello"), "hello\n");
		assert_machine_is_as_new();
	}
}

/* Each of the program's tasks is in the cgroup, and an exec would kill any that was left. */
static void no_task_outlives_its_program(void **state)
{
	(void)state;
	assert_int_equal(run_source("leavers", HEADING "waiting spin\n"
						       "t0: fork t1\n"
						       "t1: fork t2\n"
						       "t2: thread t3\n"
						       "t1: exit\n"
						       "t0: fork t4\n"
						       "t0: stop t4\n"
						       "t2: join d\n"
						       "t2: drop_privilege\n"),
			 0);
	assert_string_equal(output_of("read x </sys/fs/cgroup/perfidy-d/cgroup.procs; echo [$x]"),
			    "[]\n");
}

static void no_callchain_is_taken_for_an_earlier_program(void **state)
{
	static const char holder[] =
		HEADING "t0: open e0 bpf-output sample_period=1 sample_type=RAW|CALLCHAIN\n"
			"t0: mmap e0 1\n"
			"t0: bpf_output e0 1\n";

	(void)state;
	for (int round = 0; round < 5; round++) {
		assert_int_equal(run_source("holder", holder), 0);
		assert_int_equal(run_source("next", HEADING "t0: sysctl max_stack 9\n"), 0);
	}
}

static void the_longest_program_fits(void **state)
{
	struct program program = parse_source("longest", HEADING "t0: open e0 breakpoint\n");

	(void)state;
	while (program.count < MAX_OPS) {
		struct op op = op_new(program.count % 2 ? OP_READ : OP_WRITE, 0);

		program_add(&program, &op);
	}

	struct trace trace = trace_of(&program);
	assert_int_equal(trace_finished(&trace, &program), MAX_OPS);
	assert_int_equal(*(const int64_t *)trace_yielded(&trace, MAX_OPS - 1), MAX_OPS / 2 - 1);
	trace_free(&trace);
	program_free(&program);
}

static void assert_ends(const struct program *program, enum ending ending, size_t finished)
{
	struct trace trace = trace_of(program);

	assert_int_equal(trace.header.ending, ending);
	assert_int_equal(trace_finished(&trace, program), finished);
	trace_free(&trace);
	assert_machine_is_as_new();
}

/* The parser refuses a step of a stopped actor, so it is added behind its back. */
static void a_stuck_program_meets_its_time_limit(void **state)
{
	struct program program = parse_source(
		"stuck", HEADING "t0: open e0 breakpoint inherit\nt0: fork t1\nt0: stop t1\n");
	struct op never = op_new(OP_NAP, 1);

	(void)state;
	program_add(&program, &never);
	assert_ends(&program, ENDING_TIME_LIMIT, 3);

	/* The guest's clock goes on while the host keeps it from running. */
	pid_t qemu = process_id(session_guest(booted.session, &error)->qemu->process);
	assert_true(session_queue(booted.session, &program, (struct manner){ 0 }));
	sleep(1);
	kill(qemu, SIGSTOP);
	sleep(3);
	kill(qemu, SIGCONT);
	assert_ends(&program, ENDING_STARVED, 3);
	program_free(&program);
}

/* Likewise: a write far outside the watched page. */
static void an_actor_that_crashes_ends_the_program(void **state)
{
	struct program program = parse_source("crasher", HEADING "t0: fork t1\n"
								 "t1: drop_privilege\n"
								 "t1: write 1\n"
								 "t0: nap\n");

	(void)state;
	program.items[2].arg[WORK_OBJECT] = 1 << 20;
	assert_ends(&program, ENDING_ABANDONED, 2);
	program_free(&program);
}

static void queued_programs_survive_the_loss_of_qemu(void **state)
{
	struct program programs[4];
	pid_t qemu = process_id(session_guest(booted.session, &error)->qemu->process);
	unsigned boots = session_boots(booted.session);

	(void)state;
	kill(qemu, SIGSTOP);
	for (int i = 0; i < 4; i++) {
		programs[i] = parse_source("queued", HEADING
					   "t0: open e0 breakpoint\nt0: write 1\nt0: read e0\n");
		programs[i].items[1].arg[WORK_TIMES] = i + 1;
		assert_true(session_queue(booted.session, &programs[i], (struct manner){ 0 }));
	}
	kill(qemu, SIGKILL);
	for (int i = 0; i < 3; i++) {
		struct trace trace = trace_of(&programs[i]);

		assert_int_equal(*(const int64_t *)trace_yielded(&trace, 2), i + 1);
		trace_free(&trace);
	}
	session_flush(booted.session);
	assert_machine_is_as_new();
	assert_int_equal(session_boots(booted.session), boots + 1);
	for_each_in_array(program, programs)
		program_free(program);
}

int main(int argc, char **argv)
{
	static char *every_kernel[] = { "fault", DEFAULT_SERIES, OLDEST_SERIES, NULL };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_operation_does_its_job_and_leaves_nothing),
		cmocka_unit_test(only_the_fault_kernel_gives_coverage),
		cmocka_unit_test(programs_run_after_a_binary),
		cmocka_unit_test(no_task_outlives_its_program),
		cmocka_unit_test(no_callchain_is_taken_for_an_earlier_program),
		cmocka_unit_test(the_longest_program_fits),
		cmocka_unit_test(a_stuck_program_meets_its_time_limit),
		cmocka_unit_test(an_actor_that_crashes_ends_the_program),
		cmocka_unit_test(queued_programs_survive_the_loss_of_qemu),
	};
	int failures = 0;

	for (char **name = argc > 1 ? argv + 1 : every_kernel; *name; name++) {
		booted.kernel = *name;
		failures += cmocka_run_group_tests_name(*name, tests, booted_start, booted_stop);
		/* It costs a second boot, and is the host's work alone. */
		cmocka_set_skip_filter("queued_programs_survive_the_loss_of_qemu");
	}
	return failures != 0;
}
