/* Logs of programs: their text, joining them, cutting them, and what operations depend on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/random.h"
#include "generators/leads.h"
#include "program/dependencies.h"
#include "program/parse.h"
#include "program/reshape.h"

#define HEADING "perfidy program 1\n"

static struct error error;

static bool parse(const char *source, struct log *log)
{
	struct text text = { 0 };
	struct lines lines;

	text_add(&text, "%s", source);

	bool parsed = lines_open(&lines, "log", &text, &error) && parse_log(&lines, log, &error);
	lines_close(&lines);
	text_free(&text);
	return parsed;
}

static struct log log_of(const char *source)
{
	struct log log = { 0 };

	assert_string_equal(parse(source, &log) ? "" : error.message, "");
	return log;
}

static struct program program_of(const char *source)
{
	struct log log = log_of(source);
	struct program program = log_program(&log, 0);

	log_free(&log);
	return program;
}

/* Frees the program. */
static void assert_reads(struct program program, const char *expected)
{
	struct text text = { 0 };

	program_print(&program, &text);
	assert_string_equal(text.data, expected);
	text_free(&text);
	program_free(&program);
}

static struct program generated(uint64_t number)
{
	struct features features = features_assumed();

	return generate(&features, &(struct areas){ 0 }, 5, number);
}

static void a_log_is_its_programs_one_after_another(void **state)
{
	struct text separately = { 0 }, together = { 0 }, again = { 0 };
	struct log log = { 0 };

	(void)state;
	for (uint64_t number = 0; number < 200; number++) {
		struct program program = generated(number);

		text_add(&separately, "%s", number ? "\n" : "");
		program_print(&program, &separately);
		log_add_program(&log, &program);
		program_free(&program);
	}
	log_print(&log, &together);
	assert_string_equal(together.data, separately.data);
	assert_true(log.packed.length < 20 * log.op_count);
	log_free(&log);

	log = log_of(together.data);
	assert_int_equal(log.programs.count, 200);
	log_print(&log, &again);
	assert_string_equal(again.data, together.data);
	log_free(&log);
	text_free(&separately);
	text_free(&together);
	text_free(&again);
}

static void each_program_of_a_log_stands_alone(void **state)
{
	static const char *const cases[][2] = {
		{ HEADING "t0: fork t1\n" HEADING "t1: nap\n", "log:4: the actor has not been" },
		{ HEADING "race\nt0: nap\n" HEADING "t0: nap\n", "log:4: the race has no" },
		{ HEADING HEADING "t0: nap\n", "log:2: the program has no operations" },
		{ HEADING "t0: nap\nperfidy program 2\n", "log:3: this program has version 2" },
		{ HEADING "t0: fork t1\nt0: thread t1\n", "log:3: that actor is alive already" },
	};
	struct log log = { 0 };

	(void)state;
	for_each_in_array(each, cases) {
		assert_false(parse((*each)[0], &log));
		assert_memory_equal(error.message, (*each)[1], strlen((*each)[1]));
	}
}

static void joined_programs_take_turns_in_children(void **state)
{
	struct log log =
		log_of(HEADING "t0: fork t1\nt0: paranoid 0\nt1: open e0 dummy target=t0\n" HEADING
			       "t0: thread t1\nrace\nt0: nap\nt1: nap\nend\n");
	struct program joined;

	(void)state;
	assert_true(log_join(&log, &joined));
	assert_reads(joined, HEADING "t0: fork t1\nt1: fork t2\nt1: paranoid 0\n"
				     "t2: open e0 dummy target=t1\nt0: kill t2\nt1: exit\n"
				     "t0: paranoid 2\nt0: thread t3\n"
				     "race\n    t0: nap\n    t3: nap\nend\n");
	log_free(&log);
}

#define RACES HEADING "t0: thread t1\nrace\nt0: nap\nt1: nap\nend\nrace\nt0: nap\nt1: exit\nend\n"

static size_t racers_once_joined(const char *text)
{
	struct log log = log_of(text);
	struct program joined;
	size_t racers = 0;

	assert_true(log_join(&log, &joined));
	for_each(op, &joined)
		racers += op->race != 0;
	program_free(&joined);
	log_free(&log);
	return racers;
}

static void an_earlier_race_does_not_hide_a_wrong_result(void **state)
{
	(void)state;
	assert_int_equal(racers_once_joined(RACES HEADING "check count.exact\nt0: nap\n"), 2);
	assert_int_equal(racers_once_joined(RACES HEADING "check kernel.crash\nt0: nap\n"), 4);
	assert_int_equal(racers_once_joined(RACES HEADING "t0: nap\n"), 4);
}

static void joining_loses_no_operation(void **state)
{
	struct log log = { 0 };
	struct program joined;
	size_t of_kind[OP_KINDS] = { 0 };

	(void)state;
	for (uint64_t number = 0; number < 100; number++) {
		struct program program = generated(number);

		log_add_program(&log, &program);
		for_each(op, &program)
			of_kind[op->kind] += op->kind != OP_HOLD || number == 99; /* one can stay */
		program_free(&program);
	}
	assert_true(log_join(&log, &joined));
	for_each(op, &joined)
		of_kind[op->kind] -= of_kind[op->kind] > 0;
	assert_memory_equal(of_kind, (size_t[OP_KINDS]){ 0 }, sizeof(of_kind));
	program_free(&joined);
	log_free(&log);
}

static struct program slice_around(const struct program *program, size_t index)
{
	struct dependency *dependencies = dependencies_of(program);
	bool *kept = allocate(program->count);

	kept[index] = true;
	dependencies_complete(dependencies, program->count, kept);

	struct program slice = program_slice(program, kept);
	size_t count = 0;
	for (size_t i = 0; i < program->count; i++)
		count += kept[i];
	assert_int_equal(slice.count, count);
	free(kept);
	free(dependencies);
	return slice;
}

static void a_slice_has_what_its_operation_rests_on(void **state)
{
	struct program program = program_of(HEADING "t0: open e0 dummy\n"
						    "t0: close e0\n"
						    "t0: open e0 task-clock\n"
						    "t0: open e1 cpu-clock\n"
						    "t0: open e2 dummy group=e0\n"
						    "t0: fork t1\n"
						    "t0: fork t2\n"
						    "t1: dup e2 e3\n"
						    "t1: mmap e3 1\n"
						    "t1: reset e3\n"
						    "t1: peek e3\n"
						    "t0: close e2\n"
						    "t0: kill t1\n");

	(void)state;
	assert_reads(slice_around(&program, 10), HEADING
		     "t0: open e0 task-clock\nt0: open e2 dummy group=e0\nt0: fork t1\n"
		     "t1: dup e2 e3\nt1: mmap e3 1\nt1: peek e3\nt0: close e2\nt0: kill t1\n");
	program_free(&program);
}

static void no_slice_needs_repair(void **state)
{
	struct random random = random_new(6, 0);

	(void)state;
	for (uint64_t number = 0; number < 300; number++) {
		struct program program = generated(number);
		size_t index = random_below(&random, program.count);
		struct program slice = slice_around(&program, index);

		assert_true(program_has(&slice, program.items[index].kind));
		program_free(&slice);
		program_free(&program);
	}
}

static void each_piece_rebuilds_what_lasts(void **state)
{
	struct text text = { 0 };
	size_t periods_seen = 0;

	(void)state;
	text_add(&text, HEADING "t0: open e7 task-clock\nt0: mmap e7 1\nt0: disable e7\n");
	for (int i = 1; i <= 500; i++)
		text_add(&text, "t0: fork t1\nt1: open e0 dummy\nt1: period e7 %d\nt1: exit\n", i);

	struct log log = log_of(text.data);
	log_cut_into_pieces(&log, 101);
	assert_in_range(log.programs.count, 20, 40);
	for (size_t index = 0; index < log.programs.count; index++) {
		struct program piece = log_program(&log, index);

		assert_in_range(piece.count, 4, 101);
		assert_true(piece.items[0].kind == OP_OPEN && piece.items[1].kind == OP_MMAP &&
			    piece.items[2].kind == OP_DISABLE);
		for_each(op, &piece)
			periods_seen += op->kind == OP_PERIOD &&
					op->arg[ARG_VALUE] == (int64_t)periods_seen + 1;
		program_free(&piece);
	}
	assert_int_equal(periods_seen, 500);
	log_free(&log);
	text_free(&text);
}

static void pieces_for_judging_reuse_no_name(void **state)
{
	struct text text = { 0 };
	int64_t periods_seen = 0;

	(void)state;
	text_add(&text, HEADING "t0: open e7 task-clock\nt0: thread t2\n");
	for (int i = 1; i <= 100; i++)
		text_add(&text, "t0: fork t1\nt1: period e7 %d\nt1: exit\nt2: read e7\n", i);

	struct log log = log_of(text.data);
	log_prepend_judgeable_pieces(&log, MAX_OPS);
	for (size_t index = 0; index + 1 < log.programs.count; index++) {
		struct program piece = log_program(&log, index);

		assert_int_equal(program_first_reuse(&piece), piece.count);
		for_each(op, &piece)
			periods_seen +=
				op->kind == OP_PERIOD && op->arg[ARG_VALUE] == periods_seen + 1;
		program_free(&piece);
	}
	assert_int_equal(periods_seen, 100);
	assert_reads(log_program(&log, log.programs.count - 1), text.data);
	log_free(&log);
	text_free(&text);
}

static void a_join_that_lacks_names_is_refused(void **state)
{
	struct log log = log_of(HEADING "t0: fork t15\nt15: nap\n" HEADING "t0: nap\n");
	struct program joined;

	(void)state;
	assert_false(log_join(&log, &joined));
	log_free(&log);
}

static void a_stack_trace_steers_generation(void **state)
{
	struct features features = features_assumed();
	struct leads leads = { 0 };
	int usual = 0, led = 0;

	(void)state;
	leads_add(&leads, "perf_event_set_output");
	for (uint64_t number = 0; number < 60; number++) {
		struct program plain = generated(number);
		struct program steered =
			generate_towards(&leads, &features, &(struct areas){ 0 }, 5, number);

		usual += program_has(&plain, OP_SET_OUTPUT);
		led += program_has(&steered, OP_SET_OUTPUT);
		program_free(&plain);
		program_free(&steered);
	}
	assert_in_range(led, 3 * usual + 1, 60);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_log_is_its_programs_one_after_another),
		cmocka_unit_test(each_program_of_a_log_stands_alone),
		cmocka_unit_test(joined_programs_take_turns_in_children),
		cmocka_unit_test(an_earlier_race_does_not_hide_a_wrong_result),
		cmocka_unit_test(joining_loses_no_operation),
		cmocka_unit_test(a_slice_has_what_its_operation_rests_on),
		cmocka_unit_test(no_slice_needs_repair),
		cmocka_unit_test(each_piece_rebuilds_what_lasts),
		cmocka_unit_test(pieces_for_judging_reuse_no_name),
		cmocka_unit_test(a_join_that_lacks_names_is_refused),
		cmocka_unit_test(a_stack_trace_steers_generation),
	};

	return cmocka_run_group_tests_name("log", tests, NULL, NULL);
}
