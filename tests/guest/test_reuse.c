/* A first actor that plays one program after another must be as good as new each time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "generators/generate.h"
#include "oracles/verdict.h"
#include "tests/support/booted.h"
#include "tests/support/traces.h"

enum {
	GENERATED = 60
};

static const struct manner reusing = { .reuses_first_actor = true };

/* Each line would give another result after one of the programs below, if that left anything. */
static const char inspection[] =
	HEADING "t0: signals #> SIGIO=0 SIGTRAP=0\n"
		"t0: resources #> free_slots=12 pinned_kb=0\n"
		"t0: read e0 #> -EBADF\n"
		"t0: read e9 #> -EBADF\n"
		"t0: modify e9 #> -EBADF\n"
		"t0: open e1 breakpoint cpu=0 sample_period=1 inherit\n"
		"t0: open e2 breakpoint watch=1 sigtrap remove_on_exec sample_period=1\n"
		"t0: open e3 page-faults disabled\n"
		"t0: open e4 dummy target=all cpu=0\n"
		"t0: open e5 tracepoint name=" CALL_ENTRY_TRACEPOINT " in_cgroup=d cpu=0\n"
		"t0: async e1\n"
		"t0: write 2\n"
		"t0: signals #> SIGIO=2\n"
		"t0: write 1 watch=1\n"
		"t0: signals #> SIGTRAP=1\n"
		"t0: call 1\n"
		"t0: read e5 #> count=0\n"
		"t0: thread t1\n"
		"t0: fork t2\n"
		"t1: write 4\n"
		"t2: write 8\n"
		"t0: read e1 #> count=14\n"
		"t0: touch 1\n"
		"t0: enable e3\n"
		"t0: touch 5\n"
		"t0: read e3 #> count=5\n"
		"t0: peek e0 #> no ring\n";

static const struct mess {
	const char *name;
	bool is_cleared_up; /* or else the actor must be replaced */
	const char *operations;
} messes[] = {
	{ "descriptors", true,
	  "t0: open e0 breakpoint\nt0: dup e0 e9\nt0: open e1 breakpoint watch=1 target=all cpu=1\n" },
	{ "mappings", true,
	  "t0: open e0 dummy\nt0: mmap e0 512\nt0: close e0\nt0: open e1 dummy\nt0: mmap e1 512\n" },
	{ "signals", true,
	  "t0: open e0 breakpoint sample_period=1\nt0: async e0\n"
	  "t0: open e1 breakpoint watch=1 sigtrap remove_on_exec sample_period=1\n"
	  "t0: write 3 watch=1\nt0: write 3\nsignal 1: disable_own\n" },
	{ "a timer", true,
	  "t0: open e0 cpu-clock sample_period=250000\nt0: async e0\nt0: spin 2000\n" },
	{ "affinity", true, "t0: move 1\n" },
	{ "locked memory", true, "t0: open e0 page-faults\nt0: touch 9\n" },
	{ "children", true,
	  "t0: fork t1\nt1: open e0 breakpoint target=t0\nt1: fork t2\nt2: thread t3\nt1: exit\n"
	  "t0: fork t4\nt4: open e1 breakpoint target=all cpu=0\nt0: stop t4\nt2: exec\n"
	  "t2: join d\nt2: drop_privilege\n" },
	{ "threads", true,
	  "waiting spin\nt0: thread t1\nt1: open e0 breakpoint target=t0\nt1: mmap e0 512\n"
	  "t1: thread t2\nt2: fork t3\nt2: exit\nt1: move 1\n" },
	{ "a name opened twice", false,
	  "t0: open e0 breakpoint\nt0: open e0 breakpoint watch=1\n" },
	{ "a name mapped twice", false,
	  "t0: open e0 breakpoint\nt0: mmap e0 512\nt0: close e0\nt0: open e0 dummy\nt0: mmap e0 1\n" },
	{ "an event that a BPF map holds", false,
	  "t0: open e0 task-clock target=all cpu=0 sample_period=500000\nt0: async e0\nt0: bpf_read e0\n" },
	{ "a cgroup", false, "t0: thread t1\nt1: join d\n" },
	{ "privilege", false, "t0: drop_privilege\n" },
	{ "the task's name", false, "t0: rename\n" },
	{ "an exec", false, "t0: open e0 breakpoint\nt0: exec\n" },
	{ "a failure to come", false, "t0: fail_nth 20\n" },
	{ "a race for a name", false,
	  "t0: thread t1\nrace\nt0: open e0 breakpoint\nt1: open e0 breakpoint watch=1\nend\n" },
};

/* Who played t0. */
static pid_t play(const struct program *program, struct manner manner)
{
	struct run run = booted_run(program, manner);
	pid_t first = run.trace.header.tids[0];

	assert_int_equal(run.trace.header.ending, ENDING_COMPLETE);
	run_free(&run);
	return first;
}

static pid_t inspect(const char *after)
{
	struct program program = parse_source(after, inspection);
	struct run run = booted_run(&program, reusing);
	pid_t first = run.trace.header.tids[0];
	int surprises = count_surprises(after, inspection, &run.trace);

	run_free(&run);
	program_free(&program);
	assert_int_equal(surprises, 0);
	return first;
}

static void nothing_is_left_for_the_next_program(void **state)
{
	(void)state;
	inspect("nothing");
	for_each_in_array(mess, messes) {
		struct program program = parse_operations(mess->operations);

		if (!(program_needs(&program) & ~session_features(booted.session)->offered)) {
			pid_t first = play(&program, reusing);

			if ((inspect(mess->name) == first) != mess->is_cleared_up)
				fail_msg("after %s, t0 is %s", mess->name,
					 mess->is_cleared_up ? "new" : "the same");
		} else { /* only a stock kernel lacks what one of them needs */
			assert_string_not_equal(booted.kernel, "fault");
		}
		program_free(&program);
	}
}

/* The shorter program unmaps the place where the longer one's open stood. */
static void a_name_forgets_who_opened_it(void **state)
{
	struct program program = { 0 }, open = parse_operations("t0: open e9 breakpoint\n");
	struct op filler = op_new(OP_COLD, 0);

	(void)state;
	while (program.count < 2000)
		program_add(&program, &filler);
	program_add(&program, open.items);
	play(&program, reusing);
	inspect("a late open");
	program_free(&program);
	program_free(&open);
}

static void a_program_that_asks_for_a_new_actor_gets_one(void **state)
{
	struct program program = parse_operations("t0: open e0 dummy\n");
	pid_t used = play(&program, reusing), fresh;

	(void)state;
	assert_int_equal(play(&program, reusing), used);
	assert_int_not_equal(fresh = play(&program, (struct manner){ 0 }), used);
	assert_int_not_equal(play(&program, reusing), fresh);
	program_free(&program);
}

/* The parser refuses an access far outside the watched page, so it is put in behind its back. */
static void an_actor_that_crashes_is_replaced(void **state)
{
	(void)state;
	for (uint8_t actor = 0; actor < 2; actor++) {
		struct program program = parse_operations(
			"t0: open e0 breakpoint\nt0: fork t1\nt1: access 1\nt0: nap\n");
		pid_t first = inspect("nothing");

		program.items[2].actor = actor;
		program.items[2].arg[WORK_OBJECT] = 1 << 20;

		struct run run = booted_run(&program, reusing);
		assert_int_equal(run.trace.header.ending, ENDING_ABANDONED);
		assert_int_not_equal(inspect("a crash"), first);
		run_free(&run);
		program_free(&program);
	}
}

/* Likewise a step of a stopped actor. */
static void an_actor_that_is_stuck_is_replaced(void **state)
{
	struct program program =
		parse_operations("t0: open e0 breakpoint\nt0: fork t1\nt0: stop t1\n");
	struct op never = op_new(OP_NAP, 1);
	pid_t first = inspect("nothing");

	(void)state;
	program_add(&program, &never);

	struct run run = booted_run(&program, reusing);
	assert_int_equal(run.trace.header.ending, ENDING_TIME_LIMIT);
	assert_int_not_equal(inspect("the time limit"), first);
	run_free(&run);
	program_free(&program);
}

static void every_example_gives_the_same_results(void **state)
{
	struct examples examples = booted_examples();
	int surprises = 0;

	(void)state;
	for_each(example, &examples) {
		surprises += booted_run_source(example->name, example->source.data, reusing);
		inspect(example->name);
	}
	examples_free(&examples);
	assert_int_equal(surprises, 0);
}

/* The lowest free descriptor shows any that was left open. */
static void generated_programs_leave_no_descriptor_and_break_no_claim(void **state)
{
	const struct features *features = session_features(booted.session);
	struct program open = parse_operations("t0: open e0 dummy\n");
	struct run fresh = booted_run(&open, (struct manner){ 0 });
	int reuses = 0;

	(void)state;
	for (uint64_t number = 0; number < GENERATED; number++) {
		struct program program = generate(features, &(struct areas){ 0 }, 2, number);

		if (judge_crash(features, &program, NULL) == NONE) {
			struct run run = booted_run(&program, reusing);
			struct run next = booted_run(&open, reusing);
			struct verdict verdict = judge(features, &program, &run.trace);

			for_each(violation, &verdict.violations)
				if (violation->bug == NONE)
					fail_msg("program %d: %s", (int)number, violation->key);
			assert_int_equal(next.trace.results[0].value, fresh.trace.results[0].value);
			reuses += next.trace.header.tids[0] == run.trace.header.tids[0];
			verdict_free(&verdict);
			run_free(&run);
			run_free(&next);
		}
		program_free(&program);
	}
	assert_in_range(reuses, GENERATED / 3, GENERATED);
	run_free(&fresh);
	program_free(&open);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_left_for_the_next_program),
		cmocka_unit_test(a_name_forgets_who_opened_it),
		cmocka_unit_test(a_program_that_asks_for_a_new_actor_gets_one),
		cmocka_unit_test(an_actor_that_crashes_is_replaced),
		cmocka_unit_test(an_actor_that_is_stuck_is_replaced),
		cmocka_unit_test(every_example_gives_the_same_results),
		cmocka_unit_test(generated_programs_leave_no_descriptor_and_break_no_claim),
	};

	booted.kernel = argc > 1 ? argv[1] : "fault";
	return cmocka_run_group_tests_name("reuse", tests, booted_start, booted_stop);
}
