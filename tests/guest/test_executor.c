/*
 * The executor and sessions, on each kernel. In tests/data/programs/, "#> TEXT" after an operation
 * is part of how its result must be shown; any other operation must succeed.
 */
#include <glob.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "replay/session.h"
#include "replay/show.h"

#define HEADING "perfidy program 1\n"

static struct error error;
static const char *kernel;
static struct target *target;
static struct session *session;

static int boot(void **state)
{
	(void)state;
	target = target_new(&(struct target_options){ .kernel = kernel }, &error);
	session = target ? session_new(target, &error) : NULL;
	return session ? 0 : (int)error_report(&error);
}

static int shut_down(void **state)
{
	(void)state;
	session_delete(session);
	target_delete(target);
	return 0;
}

static struct program parse(const char *name, const char *source)
{
	struct text text = { 0 };
	struct program program;

	text_add(&text, "%s", source);
	assert_string_equal(program_parse(&program, name, &text, &error) ? "" : error.message, "");
	text_free(&text);
	return program;
}

static struct trace trace_of(const struct program *program)
{
	struct run run = session_run(session, program, &error);

	assert_string_equal(run.outcome == RUN_FAILED ? error.message : run.crash.title, "");
	return run.trace;
}

/* Whole words, unless the expectation ends in "=". */
static bool shows(const char *line, const char *expected)
{
	const char *at = strstr(line, expected);
	const char *after = at ? at + strlen(expected) : NULL;

	return at && (!*after || *after == ' ' || after[-1] == '=');
}

static int count_surprises(const char *name, char *source, char *shown)
{
	int surprises = 0;

	for (char *line; (line = strsep(&source, "\n"));) {
		const char *mark = strstr(line, "#> "), *result;

		if (line[strcspn(line, "#:")] != ':')
			continue;
		do
			result = strsep(&shown, "\n");
		while (result[0] != 'r');
		if (mark ? shows(result, mark + 3)
			 : strstr(result, " = ") && !strstr(result, " = -"))
			continue;
		print_message("# %s: expected \"%s\": %s\n", name, mark ? mark + 3 : "success",
			      result);
		surprises++;
	}
	return surprises;
}

/* Returns the number of results that differ from those that the source expects. */
static int run_source(const char *name, const char *source)
{
	struct program program = parse(name, source);
	struct trace trace = trace_of(&program);
	char *copy = format("%s", source);
	struct text shown = { 0 };

	trace_show(&program, &trace, &shown);

	int surprises = count_surprises(name, copy, shown.data);
	surprises += trace.header.ending != ENDING_COMPLETE;
	free(copy);
	text_free(&shown);
	trace_free(&trace);
	program_free(&program);
	return surprises;
}

static const char *output_of(const char *script)
{
	static char output[256];
	char *const arguments[] = { "-c", (char *)script, NULL };
	struct guest_exec exec = { .binary = "/bin/sh", .arguments = arguments };
	struct guest *guest = session_guest(session, &error);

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
	uint64_t kinds = 0;
	int surprises = 0;
	glob_t files;

	(void)state;
	assert_int_equal(glob("tests/data/programs/*.txt", 0, NULL, &files), 0);
	for (char **path = files.gl_pathv; *path; path++) {
		struct text source = { 0 };

		assert_true(file_read(*path, 1 << 20, &source, &error));

		struct program program = parse(*path, source.data);
		uint64_t lacking = program_needs(&program) & ~session_features(session)->offered;
		for_each(op, &program)
			kinds |= BIT(op->kind);
		if (lacking && !(lacking & BIT(FEATURE_COUNTERS))) /* those take a PMU */
			assert_string_not_equal(kernel, "fault");  /* which offers all else */
		for (int round = 0; !lacking && round < 3; round++)
			surprises += run_source(*path, source.data);
		assert_machine_is_as_new();
		program_free(&program);
		text_free(&source);
	}
	globfree(&files);
	assert_int_equal(surprises, 0);
	assert_int_equal(kinds, BIT(OP_KINDS) - 1);
	assert_int_equal(session_boots(session), 1);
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

static void the_longest_program_fits(void **state)
{
	struct program program = parse("longest", HEADING "t0: open e0 breakpoint\n");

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
	struct program program = parse(
		"stuck", HEADING "t0: open e0 breakpoint inherit\nt0: fork t1\nt0: stop t1\n");
	struct op never = op_new(OP_NAP, 1);

	(void)state;
	program_add(&program, &never);
	assert_ends(&program, ENDING_TIME_LIMIT, 3);
	program_free(&program);
}

/* Likewise: a write far outside the watched page. */
static void an_actor_that_crashes_ends_the_program(void **state)
{
	struct program program = parse("crasher", HEADING "t0: fork t1\n"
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
	pid_t qemu = guest_process_id(session_guest(session, &error));
	unsigned boots = session_boots(session);

	(void)state;
	kill(qemu, SIGSTOP);
	for (int i = 0; i < 4; i++) {
		programs[i] = parse("queued",
				    HEADING "t0: open e0 breakpoint\nt0: write 1\nt0: read e0\n");
		programs[i].items[1].arg[WORK_TIMES] = i + 1;
		assert_true(session_queue(session, &programs[i], (struct manner){ 0 }));
	}
	kill(qemu, SIGKILL);
	for (int i = 0; i < 3; i++) {
		struct trace trace = trace_of(&programs[i]);

		assert_int_equal(*(const int64_t *)trace_yielded(&trace, 2), i + 1);
		trace_free(&trace);
	}
	session_flush(session);
	assert_machine_is_as_new();
	assert_int_equal(session_boots(session), boots + 1);
	for_each_in_array(program, programs)
		program_free(program);
}

int main(int argc, char **argv)
{
	static char *every_kernel[] = { "fault", "6.12", "6.1", NULL };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_operation_does_its_job_and_leaves_nothing),
		cmocka_unit_test(programs_run_after_a_binary),
		cmocka_unit_test(no_task_outlives_its_program),
		cmocka_unit_test(the_longest_program_fits),
		cmocka_unit_test(a_stuck_program_meets_its_time_limit),
		cmocka_unit_test(an_actor_that_crashes_ends_the_program),
		cmocka_unit_test(queued_programs_survive_the_loss_of_qemu),
	};
	int failures = 0;

	for (char **name = argc > 1 ? argv + 1 : every_kernel; *name; name++) {
		kernel = *name;
		failures += cmocka_run_group_tests_name(kernel, tests, boot, shut_down);
	}
	return failures != 0;
}
