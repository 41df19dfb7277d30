/* Holds: their text, the choice of their places, and what a report says of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "fuzzer/engines/schedules.h"
#include "generators/generate.h"
#include "generators/mutate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "replay/finding/race.h"
#include "tests/support/traces.h"

#define STAGE "t0: open e0 dummy\nt0: thread t1\n"

enum {
	HOLD = 2 /* its place after the stage */
};

static void a_hold_names_a_call_and_stands_in_a_race(void **state)
{
	static const struct {
		const char *lines, *cause;
	} wrong[] = {
		{ "t0: hold\n", "x:4: a program has one hold, in a race" },
		{ "race\nt0: hold\nt1: hold\nend\n", "x:6: a program has one hold, in a race" },
		{ "race\nt0: hold at=mutex_lock\nend\n", "x:5: \"mutex_lock\" is no place" },
		{ "race\nt0: hold at=a/b/c\nend\n", "is no place" },
		{ "race\nt0: hold at=a\"/b\nend\n", "is no place" },
		{ "race\nt0: hold at=a/b at=a/b\nend\n", "at is given twice" },
	};

	(void)state;
	for_each_in_array(each, wrong) {
		AUTO(text) text = { 0 };
		struct program program;
		struct error error;

		text_add(&text, "perfidy program 1\n" STAGE "%s", each->lines);
		assert_false(program_parse(&program, "x", &text, &error));
		assert_non_null(strstr(error.message, each->cause));
	}
}

static uint64_t races_given_up(const struct features *features, const struct program *program)
{
	AUTO(trace) trace = model_predict(features, program);
	AUTO(verdict) verdict = judge(features, program, &trace);

	return verdict.tally.blind[BLIND_WILD_RACE];
}

static void survey(struct schedules *schedules, const char *rival, const char *places)
{
	AUTO_FREE char *lines =
		format(STAGE "race\nt0: hold\nt1: spin 9\nt0: close e0\nt1: %s\nend\n", rival);
	AUTO(program) program = parse_operations(lines);
	AUTO(trace) trace = trace_new(program.count);

	trace_yield(&trace, HOLD, places, strlen(places));
	schedules_learn(schedules, &program, &trace, 0);
}

static struct program next_held(struct schedules *schedules)
{
	static const struct areas everything;
	struct features features = features_assumed();
	struct program next = { 0 };

	schedules_choose(schedules, &features, &everything, &next);
	return next;
}

static void assert_next(struct schedules *schedules, const char *hold, const char *rival)
{
	AUTO_FREE char *wanted = format(
		"race\n    t0: hold at=%s\n    t0: close e0\n    t1: %s\nend\n", hold, rival);
	AUTO(program) next = next_held(schedules);
	AUTO(text) text = { 0 };

	program_print(&next, &text);
	assert_string_equal(strstr(text.data, "race\n"), wanted);
}

static void the_place_that_was_tried_least_comes_next(void **state)
{
	AUTO_FREE struct schedules *schedules = allocate(sizeof(*schedules));

	(void)state;
	assert_int_equal(next_held(schedules).count, 0);
	survey(schedules, "exit", "f/lock nonsense f/lock ");
	assert_next(schedules, "f/lock", "exit");
	assert_next(schedules, "f/lock nth=2", "exit");

	survey(schedules, "read e0", "f/lock g/lock ");
	assert_next(schedules, "g/lock", "read e0");
	assert_next(schedules, "f/lock", "read e0");
	schedules_free(schedules);
}

static void a_place_meets_one_kind_of_rival_after_another(void **state)
{
	AUTO_FREE struct schedules *schedules = allocate(sizeof(*schedules));
	struct features features = features_assumed();
	op_set rivals = 0;

	(void)state;
	survey(schedules, "exit", "f/lock ");
	for (int turn = 0; turn < 12; turn++) {
		AUTO(program) next = next_held(schedules);
		const struct op *hold = program_hold(&next);

		assert_string_equal(hold->name, "f/lock");
		assert_int_equal(hold[1].kind, OP_CLOSE);
		assert_int_equal(hold[2].race, hold->race);
		assert_int_not_equal(hold[2].actor, hold->actor);
		assert_int_equal(races_given_up(&features, &next), 0);
		rivals |= KIND(hold[2].kind);
	}
	assert_true(count_bits((uint64_t)rivals) + count_bits((uint64_t)(rivals >> 64)) >= 9);
	schedules_free(schedules);
}

static void a_report_names_the_window_beside_the_timelines(void **state)
{
	AUTO(failure) failure = { .claim.op = HOLD + 2 };
	struct recording *run = &failure.recording;
	AUTO(text) window = { 0 }, timelines = { 0 };

	(void)state;
	run->program = parse_operations(
		STAGE "race\nt1: hold at=f/mutex_lock\nt1: fork t2\nt0: disable e0\nend\n");
	run->trace = trace_new(run->program.count);
	run->trace.results[HOLD + 1] = (struct result){ .begin = 1000, .end = 90000, .is_done = 1 };
	run->trace.results[HOLD + 2] = (struct result){ .begin = 6000, .end = 8000, .is_done = 1 };
	trace_yield(&run->trace, HOLD, &(struct held){ 5000, 9000 }, sizeof(struct held));
	failure_name_window(&failure, &window);
	failure_show_race(&failure, &timelines);
	assert_string_equal(
		window.data,
		"t1 was in f(), before it called mutex_lock(), while t0 ran \"disable e0\"");
	assert_string_equal(timelines.data,
			    "\nThe race, in microseconds:\n\n"
			    "        t0                                t1\n"
			    "     0                                    fork t2\n"
			    "     4                                      held in f()\n"
			    "     5  disable e0\n"
			    "     7    done\n"
			    "     8                                      calls mutex_lock()\n"
			    "    89                                      done\n");

	/* An actor that never came to its place was in no window. */
	text_truncate(&window, 0);
	trace_yield(&run->trace, HOLD, &(struct held){ 0 }, sizeof(struct held));
	failure_name_window(&failure, &window);
	assert_int_equal(window.length, 0);
}

static void every_race_that_is_generated_can_be_judged(void **state)
{
	static const struct areas everything;
	struct features features = features_assumed();
	unsigned holds = 0;

	(void)state;
	for (uint64_t number = 0; number < 1000; number++) {
		struct random random = random_new(7, number);
		AUTO(program) parent = generate(&features, &everything, 7, number);
		AUTO(program) child = mutate_by(MUTATION_RACE, &features, &everything,
						&(struct parents){ .parent = &parent }, &random);

		holds += program_has(&parent, OP_HOLD);
		assert_int_equal(races_given_up(&features, &parent), 0);
		assert_int_equal(races_given_up(&features, &child), 0);
	}
	assert_in_range(holds, 100, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hold_names_a_call_and_stands_in_a_race),
		cmocka_unit_test(the_place_that_was_tried_least_comes_next),
		cmocka_unit_test(a_place_meets_one_kind_of_rival_after_another),
		cmocka_unit_test(a_report_names_the_window_beside_the_timelines),
		cmocka_unit_test(every_race_that_is_generated_can_be_judged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
