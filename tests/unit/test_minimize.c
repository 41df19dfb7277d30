/* The minimizer, against failures that are functions of the program. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/random.h"
#include "replay/minimize/minimize.h"
#include "tests/support/traces.h"

#define HEADING "perfidy program 1\n"

static const char cluttered[] =
	HEADING "waiting spin\n"
		"t0: thread t3\n"
		"t0: open e5 page-faults inherit pinned read_format=ID|GROUP\n"
		"t0: fork t7\n"
		"t0: touch 40\n"
		"t3: open e9 tracepoint name=sched/sched_switch target=all cpu=1 exclude_hv "
		"sample_period=700 sample_type=IP|TID|READ|CPU read_format=ID|LOST\n"
		"t3: nap\n"
		"t0: stop t7\n"
		"t0: dup e9 e11\n"
		"t0: continue t7\n"
		"race\n"
		"    t0: spin 300\n"
		"    t3: disable e9 group\n"
		"    t7: read e5\n"
		"end\n"
		"t7: move 1\n"
		"t3: write 90 watch=3\n"
		"    signal 1: read e5\n"
		"    signal 2: period e9 4321\n"
		"t7: exit\n"
		"t0: enable e5\n"
		"t0: read e9 size=64\n"
		"t0: close e5\n";

static const char plain[] = HEADING "t0: open e0 task-clock sample_type=READ\n"
				    "t0: disable e0\n"
				    "t0: period e0 8\n"
				    "t0: read e0\n";

struct bug {
	bool (*is_hit)(const struct program *program);
	unsigned percent; /* of the hits that show */
	struct random random;
	unsigned runs, showings, improvements;
	unsigned patience; /* in runs; 0 for no limit */
	size_t operations; /* that have been run */
	bool has_jobs, was_given_nonsense;
	uint64_t jobs_used;

	/* If there is one, this or an earlier run on the guest must have met it too. */
	bool (*arms)(const struct program *program);
	bool is_armed;
	unsigned runs_on_guest;
};

/* An event that samples its count is disabled, given a period above 5, and read. */
static bool has_sequence(const struct program *program)
{
	int step[MAX_EVENTS] = { 0 };

	for_each(op, program) {
		if (op->kind != OP_OPEN && !op_is_on_event(op))
			continue;

		int *reached = &step[op->arg[ARG_EVENT]];
		if (op->kind == OP_OPEN)
			*reached = (op->attr.is.sample_type & PERF_SAMPLE_READ) != 0;
		else if ((*reached == 1 && op->kind == OP_DISABLE) ||
			 (*reached == 2 && op->kind == OP_PERIOD && op->arg[ARG_VALUE] > 5))
			++*reached;
		else if (*reached == 3 && op->kind == OP_READ)
			return true;
	}
	return false;
}

static bool reads_after_balanced_switches(const struct program *program)
{
	int balance = 0;

	for_each(op, program)
		balance += (op->kind == OP_ENABLE) - (op->kind == OP_DISABLE);
	return !balance && program_has(program, OP_NAP) && program_has(program, OP_READ);
}

static bool has_race_of_two(const struct program *program)
{
	for (struct turn turn = { 0 }; program_next_turn(program, &turn);)
		if (turn.is_race && count_bits(turn.actors) > 1)
			return true;
	return false;
}

static struct attempt count_run(struct bug *bug, const struct program *candidate)
{
	bool was_armed = bug->is_armed, is_suspect = bug->runs_on_guest++ > 0;

	bug->operations += candidate->count;
	bug->is_armed |= bug->arms && bug->arms(candidate);
	if (++bug->runs == bug->patience)
		return (struct attempt){ .showing = SHOWING_GIVE_UP };
	if (!bug->is_hit(candidate) || (bug->arms && !was_armed && !bug->is_armed) ||
	    !random_percent(&bug->random, bug->percent))
		return (struct attempt){ .showing = SHOWING_NO };
	bug->showings++;
	bug->runs_on_guest = bug->is_armed = false;
	return (struct attempt){ .showing = SHOWING_YES,
				 .evidence = allocate(1),
				 .is_suspect = bug->arms && is_suspect };
}

static struct attempt attempt(void *context, unsigned job, const struct program *candidate)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct bug *bug = context;
	struct program repaired = program_copy(candidate);

	program_repair(&repaired);
	if (bug->has_jobs)
		clock_sleep(200 * MICROSECOND); /* so that the others get their turn */
	pthread_mutex_lock(&lock);
	bug->was_given_nonsense |= repaired.count != candidate->count;
	bug->jobs_used |= BIT(job);

	struct attempt result = count_run(bug, candidate);
	pthread_mutex_unlock(&lock);
	program_free(&repaired);
	return result;
}

static void settle(void *context, void *evidence, bool is_best_so_far)
{
	((struct bug *)context)->improvements += is_best_so_far;
	free(evidence);
}

static struct minimizing hunting(struct bug *bug)
{
	return (struct minimizing){ .attempt = attempt,
				    .settle = settle,
				    .jobs = bug->has_jobs ? 3 : 1,
				    .context = bug,
				    .rate = { bug->percent / 5, 20 } };
}

static struct program parse(const char *source)
{
	return parse_operations(source + strlen(HEADING));
}

static void assert_minimizes(const char *source, const struct minimizing *how, const char *expected)
{
	struct program program = parse(source);
	struct text text = { 0 };

	assert_true(minimize(&program, how));
	assert_false(((const struct bug *)how->context)->was_given_nonsense);
	program_print(&program, &text);
	assert_string_equal(text_string(&text), expected);
	text_free(&text);
	program_free(&program);
}

static void only_what_matters_is_left(void **state)
{
	struct bug bug = { .is_hit = has_sequence, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(cluttered, &how, plain);
	assert_true(bug.improvements > 0);
}

static void a_minimal_program_is_left_alone(void **state)
{
	struct bug bug = { .is_hit = has_sequence, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(plain, &how, plain);
	assert_int_equal(bug.improvements, 0);
}

static void a_costly_failure_is_shown_less_often(void **state)
{
	struct bug cheap = { .is_hit = has_sequence, .percent = 100 }, costly = cheap;
	struct minimizing how = hunting(&cheap);

	(void)state;
	assert_minimizes(cluttered, &how, plain);
	how = hunting(&costly);
	how.is_costly = true;
	assert_minimizes(cluttered, &how, plain);
	assert_int_equal(costly.showings, costly.improvements);
	assert_true(costly.showings < cheap.improvements);
}

static void a_flaky_failure_gets_more_tries(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 10; seed++) {
		struct bug bug = { .is_hit = has_sequence,
				   .percent = 20,
				   .random = random_new(seed, 0) };
		struct minimizing how = hunting(&bug);
		struct program program = parse(cluttered);

		assert_true(minimize(&program, &how));
		assert_true(has_sequence(&program));
		assert_in_range(program.count, 4, 6);
		program_free(&program);
	}
}

static void operations_that_undo_each_other_go_together(void **state)
{
	struct bug bug = { .is_hit = reads_after_balanced_switches, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(HEADING "t0: disable e0\nt0: nap\nt0: read e0\nt0: enable e0\n", &how,
			 HEADING "t0: nap\nt0: read e0\n");
}

static void a_race_that_matters_stays(void **state)
{
	struct bug bug = { .is_hit = has_race_of_two, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(HEADING "t0: thread t5\nt0: nap\nrace\nt0: nap\nt5: spin 40\nend\n", &how,
			 HEADING "t0: fork t1\nrace\n    t0: nap\n    t1: spin 1\nend\n");
}

static void giving_up_leaves_a_failing_program(void **state)
{
	(void)state;
	for (unsigned patience = 1; patience < 60; patience++) {
		struct bug bug = { .is_hit = has_sequence, .percent = 100, .patience = patience };
		struct minimizing how = hunting(&bug);
		struct program program = parse(cluttered);

		how.is_costly = patience % 2;
		assert_false(minimize(&program, &how));
		assert_int_equal(bug.runs, patience);
		assert_true(has_sequence(&program));
		program_free(&program);
	}
}

static void nothing_runs_after_the_deadline(void **state)
{
	struct bug bug = { .is_hit = has_sequence, .percent = 100 };
	struct minimizing how = hunting(&bug);
	struct program program = parse(cluttered);

	(void)state;
	how.deadline = clock_now() - 1;
	assert_false(minimize(&program, &how));
	assert_int_equal(bug.runs, 0);
	program_free(&program);
}

static void all_jobs_are_used_to_the_same_end(void **state)
{
	(void)state;
	for (int is_costly = 0; is_costly < 2; is_costly++) {
		struct bug bug = { .is_hit = has_sequence, .percent = 100, .has_jobs = true };
		struct minimizing how = hunting(&bug);

		how.is_costly = is_costly;
		assert_minimizes(cluttered, &how, plain);
		assert_int_equal(bug.jobs_used, 7);
	}
}

static bool naps(const struct program *program)
{
	return program_has(program, OP_NAP);
}

static void what_an_earlier_candidate_left_is_not_relied_on(void **state)
{
	struct bug bug = { .is_hit = has_sequence, .arms = naps, .percent = 100 };
	struct minimizing how = hunting(&bug);
	struct program program = parse(cluttered);

	(void)state;
	how.is_costly = true;
	assert_true(minimize(&program, &how));
	assert_true(has_sequence(&program) && naps(&program));
	assert_int_equal(program.count, 5);
	program_free(&program);
}

/* The four that matter are far apart, among operations of their kinds on their event. */
static struct program long_program(size_t length, uint64_t seed)
{
	static const enum op_kind filler[] = { OP_READ, OP_READ,  OP_ENABLE, OP_RESET, OP_PERIOD,
					       OP_POLL, OP_WRITE, OP_ID,     OP_OPEN,  OP_CLOSE };
	struct program guilty = parse(plain), program = { 0 };
	struct random random = random_new(seed, 0);

	for_each(op, &guilty) {
		for (size_t i = 0; op != guilty.items && i < length / 3; i++) {
			struct op other = op_new(random_item(&random, filler), 0);

			if (other.kind == OP_OPEN || other.kind == OP_CLOSE)
				other.arg[ARG_EVENT] = (int64_t)random_between(&random, 1, 20);
			program_add(&program, &other);
		}
		program_add(&program, op);
	}
	program_free(&guilty);
	return program;
}

static void a_long_program_costs_few_whole_runs(void **state)
{
	static const struct {
		unsigned percent;
		struct rate first_seen;
		unsigned most_whole_runs;
	} cases[] = { { 100, { 1, 1 }, 15 }, { 10, { 1, 10 }, 200 }, { 10, { 1, 1 }, 250 } };
	unsigned untidy = 0; /* one in twenty of the rare failures keeps a few operations more */

	(void)state;
	for_each_in_array(each, cases) {
		for (uint64_t seed = 0; seed < 3; seed++) {
			struct bug bug = { .is_hit = has_sequence,
					   .percent = each->percent,
					   .random = random_new(seed, 1) };
			struct minimizing how = hunting(&bug);
			struct program program = long_program(3000, seed);

			how.is_costly = seed % 2;
			how.rate = each->first_seen;
			assert_true(minimize(&program, &how));
			assert_false(bug.was_given_nonsense);
			assert_true(has_sequence(&program));
			assert_in_range(program.count, 4, each->percent == 100 ? 5 : 8);
			untidy += program.count > 5;
			assert_in_range(bug.operations / 3000, 0, each->most_whole_runs);
			program_free(&program);
		}
	}
	assert_in_range(untidy, 0, 1);
}

static bool samples_hardware(const struct program *program)
{
	return program->count && program->items[0].arg[OPEN_SOURCE] == SOURCE_HARDWARE &&
	       program->items[0].attr.is.sample_period;
}

static void a_counter_is_not_made_faster(void **state)
{
	const char *sampler = HEADING "t0: open e0 hardware name=cycles sample_period=500000\n";
	struct bug bug = { .is_hit = samples_hardware, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(sampler, &how, sampler);
}

static bool samples(const struct program *program)
{
	return program->count && program->items[0].attr.is.sample_period;
}

static void a_short_period_is_not_made_a_timer(void **state)
{
	struct bug bug = { .is_hit = samples, .percent = 100 };
	struct minimizing how = hunting(&bug);

	(void)state;
	assert_minimizes(HEADING "t0: open e0 page-faults sample_period=7\n", &how,
			 HEADING "t0: open e0 breakpoint sample_period=1\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_matters_is_left),
		cmocka_unit_test(a_minimal_program_is_left_alone),
		cmocka_unit_test(a_costly_failure_is_shown_less_often),
		cmocka_unit_test(a_flaky_failure_gets_more_tries),
		cmocka_unit_test(operations_that_undo_each_other_go_together),
		cmocka_unit_test(a_race_that_matters_stays),
		cmocka_unit_test(all_jobs_are_used_to_the_same_end),
		cmocka_unit_test(what_an_earlier_candidate_left_is_not_relied_on),
		cmocka_unit_test(a_long_program_costs_few_whole_runs),
		cmocka_unit_test(a_counter_is_not_made_faster),
		cmocka_unit_test(a_short_period_is_not_made_a_timer),
		cmocka_unit_test(giving_up_leaves_a_failing_program),
		cmocka_unit_test(nothing_runs_after_the_deadline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
