/* KCOV, failing allocations and held events, on the fault kernel. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/clock.h"
#include "generators/mutate.h"
#include "oracles/verdict.h"
#include "replay/emit/emit.h"
#include "tests/support/booted.h"
#include "tests/support/traces.h"

enum {
	ROUNDS = 4, /* over which what interrupts and the scheduler add evens out */
	MOST_ALLOCATIONS = 200,
};

#define TRACEPOINT "t0: open e0 tracepoint name=" CALL_ENTRY_TRACEPOINT "\n"

static struct error error;

static struct coverage cover(const char *operations, enum coverage_kind kind, bool reuses)
{
	struct program program = parse_operations(operations);
	struct run run = booted_run(&program, (struct manner){ kind, reuses });
	struct coverage coverage = run.coverage;

	assert_int_equal(trace_finished(&run.trace, &program), program.count);
	run.coverage = (struct coverage){ 0 };
	run_free(&run);
	program_free(&program);
	return coverage;
}

static bool has_block(const struct coverage *coverage, uint32_t block)
{
	for_each(edge, &coverage->edges)
		if (edge->to == block)
			return true;
	return false;
}

/* The edges into blocks that each run of one program reaches, and no run of the other. */
static size_t count_own_edges(const char *one, const char *other, bool reuses)
{
	struct coverage own = cover(one, COVER_EDGES, reuses);

	for (int i = 0; i < 2 * ROUNDS; i++) {
		bool is_same = i % 2;
		struct coverage next = cover(is_same ? one : other, COVER_EDGES, reuses);
		size_t kept = 0;

		for_each(edge, &own.edges)
			if (has_block(&next, edge->to) == is_same)
				own.edges.items[kept++] = *edge;
		own.edges.count = kept;
		coverage_free(&next);
	}

	size_t count = own.edges.count;
	coverage_free(&own);
	return count;
}

static void every_actor_is_covered_and_no_run_shows_in_the_next(void **state)
{
	static const char *const cases[][2] = {
		{ "", "t0: mmap e0 1\n" },
		{ "t0: thread t1\nt1: nap\n", "t1: mmap e0 1\n" },
		{ "t0: fork t1\nt1: fork t2\nt2: fork t3\nt3: nap\n", "t3: mmap e0 1\n" },
	};

	(void)state;
	for_each_in_array(row, cases) {
		char *without = format("t0: open e0 dummy\n%s", (*row)[0]);
		char *with = format("%s%s", without, (*row)[1]);

		for (int reuses = 0; reuses < 2; reuses++)
			assert_in_range(count_own_edges(with, without, reuses), 30, 2000);
		free(with);
		free(without);
	}
}

static void coverage_outlasts_an_exec_and_takes_in_an_exit(void **state)
{
	(void)state;
	assert_in_range(count_own_edges("t0: exec\nt0: open e0 dummy\n", "t0: exec\n", false), 100,
			2000);
	/*
	 * Only the first four actors are covered, so the event shows in t1's exit alone. Without a
	 * turn of its own, t1 might be killed before it has switched its coverage on.
	 */
	assert_in_range(count_own_edges("t0: fork t1\nt1: nap\nt0: fork t4\n"
					"t4: open e0 dummy target=t1\nt4: kill t1\n",
					"t0: fork t1\nt1: nap\nt0: fork t4\nt4: kill t1\n", false),
			40, 2000);
}

static void only_what_was_asked_for_comes_back(void **state)
{
	(void)state;
	for (enum coverage_kind kind = COVER_NOTHING; kind <= COVER_COMPARISONS; kind++) {
		struct coverage coverage = cover("t0: open e0 dummy\n", kind, true);

		assert_int_equal(coverage.edges.count > 0, kind == COVER_EDGES);
		assert_int_equal(coverage.comparisons.count > 0, kind == COVER_COMPARISONS);
		coverage_free(&coverage);
	}
}

/* The kernel refuses a stack dump of 65,535 bytes or more. */
static void a_limit_in_the_kernel_reaches_the_field(void **state)
{
	static const char source[] =
		"t0: open e0 dummy sample_type=STACK_USER sample_stack_user=4104\n";
	struct program program = parse_operations(source);
	struct coverage compared = cover(source, COVER_COMPARISONS, true);
	struct random random = random_new(1, 0);
	bool meets_limit = false;

	(void)state;
	keep_own_comparisons(&compared, &program);
	for (int i = 0; i < 100; i++) {
		struct program child = mutate_by(
			MUTATION_OPERAND, session_features(booted.session), &(struct areas){ 0 },
			&(struct parents){ &program, NULL, &compared }, &random);

		meets_limit |= child.count && child.items[0].attr.is.sample_stack_user >= 65534;
		program_free(&child);
	}
	assert_true(meets_limit);
	coverage_free(&compared);
	program_free(&program);
}

static void a_cold_program_sets_its_tracepoint_up_itself(void **state)
{
	(void)state;
	assert_in_range(count_own_edges("t0: cold\n" TRACEPOINT, TRACEPOINT, true), 5, 500);
}

/* The call comes between two fail_nth, and the program goes on as if it had not been made. */
static char *with_fault(const char *call, int nth)
{
	return format("t0: resources\n"
		      "t0: open e0 breakpoint inherit cpu=0 sample_period=1\n"
		      "t0: fail_nth %d\nt0: %s\nt0: fail_nth 0\n"
		      "t0: write 3\nt0: read e0\n"
		      "t0: munmap e0\nt0: close e0\nt0: close e1\nt0: resources\n",
		      nth, call);
}

static void each_allocation_of_a_call_can_fail(void **state)
{
	static const struct {
		const char *call;
		int least; /* allocations */
	} cases[] = { { "open e1 breakpoint watch=1", 3 }, { "mmap e0 2", 5 }, { "try_fork", 10 } };

	(void)state;
	for_each_in_array(row, cases) {
		int failures = 0;

		/* The kernel does without some of them, so one success is not the end. */
		for (int nth = 1, successes = 0; successes < 3 && nth < MOST_ALLOCATIONS; nth++) {
			char *source = with_fault(row->call, nth);
			struct program program = parse_operations(source);
			struct run run = booted_run(&program, (struct manner){ 0 });
			struct verdict verdict =
				judge(session_features(booted.session), &program, &run.trace);

			assert_int_equal(trace_finished(&run.trace, &program), program.count);
			for_each(violation, &verdict.violations)
				fail_msg("%s, allocation %d: %s", row->call, nth, violation->key);
			failures += run.trace.results[3].value == -ENOMEM;
			successes = run.trace.results[3].value < 0 ? 0 : successes + 1;
			verdict_free(&verdict);
			run_free(&run);
			program_free(&program);
			free(source);
		}
		assert_in_range(failures, row->least, MOST_ALLOCATIONS - 4);
	}
}

/* The exit status of a reproducer that checks all that held in the executor's run. */
static int status_of_reproducer(const char *operations)
{
	const struct features *features = session_features(booted.session);
	struct program program = parse_operations(operations);
	struct run run = booted_run(&program, (struct manner){ 0 });
	struct claims claims = claims_about(features, &program, &run.trace, NONE);
	struct guest_exec exec = { .binary = booted.binary, .time_limit = 120 * SECOND };
	struct text code = { 0 };

	emit_c(&(struct reproducer){ .features = features,
				     .program = &program,
				     .trace = &run.trace,
				     .claims = claims.items,
				     .claim_count = claims.count },
	       &code);
	booted_build(&code, (const char *[]){ "-DTRIES=1", "-Wall", "-Wextra", "-Werror", NULL });
	assert_int_equal(guest_exec(session_guest(booted.session, &error), &exec, &error),
			 GUEST_REPLIED);
	if (exec.status)
		print_message("# %s\n", text_string(&exec.errors));
	text_free(&exec.output);
	text_free(&exec.errors);
	text_free(&code);
	free(claims.items);
	run_free(&run);
	program_free(&program);
	return exec.status;
}

/* If the second open succeeded, the group would be read with another size. */
static void a_reproducer_injects_the_same_faults(void **state)
{
	(void)state;
	assert_int_equal(status_of_reproducer("t0: cold\n"
					      "t0: open e0 breakpoint inherit read_format=GROUP\n"
					      "t0: fail_nth 1\nt0: open e1 dummy inherit group=e0\n"
					      "t0: fail_nth 1\nt0: try_fork\nt0: fail_nth 0\n"
					      "t0: write 3\nt0: read e0\nt0: try_fork\n"),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_actor_is_covered_and_no_run_shows_in_the_next),
		cmocka_unit_test(coverage_outlasts_an_exec_and_takes_in_an_exit),
		cmocka_unit_test(only_what_was_asked_for_comes_back),
		cmocka_unit_test(a_limit_in_the_kernel_reaches_the_field),
		cmocka_unit_test(a_cold_program_sets_its_tracepoint_up_itself),
		cmocka_unit_test(each_allocation_of_a_call_can_fail),
		cmocka_unit_test(a_reproducer_injects_the_same_faults),
	};

	booted.kernel = "fault";
	return cmocka_run_group_tests_name("coverage", tests, booted_start, booted_stop);
}
