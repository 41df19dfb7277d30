/* A program's own `expect` lines: their text, their verdict, and what minimizing leaves of them. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "generators/generate.h"
#include "model/model.h"
#include "oracles/verdict.h"
#include "program/expect.h"
#include "program/parse.h"
#include "program/reshape.h"
#include "replay/minimize/minimize.h"
#include "replay/reproduce/checked.h"
#include "replay/reproduce/failure.h"
#include "tests/support/limits.h"
#include "tests/support/traces.h"

#define HEADING "perfidy program 1\n"
#define PRINTED HEADING "check " EXPECT_ORACLE "\n"
#define STAGE                                                                                      \
	"t0: open e0 breakpoint sample_period=1 sample_type=TID|ADDR read_format=ID|GROUP\n"       \
	"t0: mmap e0 1\n"                                                                          \
	"t0: read e0\n"                                                                            \
	"t0: drain e0\n"                                                                           \
	"t0: ioctl e0 _IOR('$', 12, 16) buffer\n"                                                  \
	"t0: fork t1\n"
#define FEATURE_TEST                                                                               \
	"t0: open e0 breakpoint u1@40:41\nt0: write 5\nt0: read e0\nexpect r2.count == 5\n"

static struct error error;

static void assert_prints_as(const struct program *program, const char *expected)
{
	AUTO(text) text = { 0 };

	program_print(program, &text);
	assert_string_equal(text.data, expected);
}

static struct value first_value(const char *line)
{
	AUTO_FREE char *source = format(STAGE "expect %s\n", line);
	AUTO(program) program = parse_operations(source);
	AUTO_FREE struct claims claims = program_expects(&program);

	assert_int_equal(claims.count, 1);
	return claims.items[0].alternatives[0].seen.terms[0].value;
}

static void a_name_finds_its_place_in_the_layout(void **state)
{
	(void)state;
	assert_int_equal(first_value("r2.members == 1").nth, 0);
	assert_int_equal(first_value("r2.id == 1").nth, 2);
	assert_int_equal(first_value("r2.sibling2_count == 1").nth, 5);
	assert_int_equal(first_value("r2.word9 == 1").nth, 9);
	assert_int_equal(first_value("r4.word1 == 1").nth, 1);
	assert_int_equal(first_value("r3.SAMPLE[2].tid == 1").offset, 12);
	assert_int_equal(first_value("r3.SAMPLE[2].addr == 1").nth, 2);
	assert_int_equal(first_value("r3.SWITCH_CPU_WIDE_records == 1").type,
			 PERF_RECORD_SWITCH_CPU_WIDE);
	assert_int_equal(first_value("r3.TYPE99[0].u16@10 == 1").size, 2);
}

static void a_line_is_explained_as_it_was_written(void **state)
{
	static const char *const lines[] = {
		"r4.result == -ENOTTY",
		"2 * r2.count - r4.word0 + 3 != t1.tid",
		"r2.count <= plus_drift(r2.end - r0.begin)",
		"r3.SAMPLE[1].addr >= -r3.bytes",
		"r3.TYPE99_records == 0x100000000",
	};

	(void)state;
	for_each_in_array(line, lines) {
		AUTO_FREE char *source = format(STAGE "expect %s\n", *line);
		AUTO_FREE char *expected = format("expected: %s\n", *line);
		AUTO(program) program = parse_operations(source);
		AUTO_FREE struct claims claims = program_expects(&program);
		AUTO(trace) trace = trace_new(program.count);
		AUTO(text) text = { 0 };

		claim_explain(claims.items, &trace, "", &text);
		if (!starts_with(text.data, expected))
			fail_msg("%s", text.data);
	}
}

static void a_bad_line_gets_its_place_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "", "expected a number, an errno or a value such as r4.count at the end" },
		{ "r6.count == 1", "\"r6.count\" names nothing: the operations are r0 to r5" },
		{ "t2.tid == 1", "\"t2.tid\" names nothing" },
		{ "r2.enabled > 0",
		  "r2, which is `read`, has no \"enabled\": it has result, begin" },
		{ "r3.SAMPLE[0].ip > 0",
		  "r3, which is `drain`, has no \"ip\": it has misc, size, pid" },
		{ "r3.TYPE0_records > 0", "r3, which is `drain`, has no \"TYPE0_records\"" },
		{ "r2.count = 1", "expected ==, !=, <=, >=, < or > at \"= 1\"" },
		{ "r0.result == -EWHAT", "expected a number, an errno or a value" },
		{ "r2.count == 1 */ \"", "expected a number, an errno or a value" },
		{ "r2.count == 1 and r2.id == 1", "expected \"or\" at \"and" },
		{ "r2.id==1 or r2.id==2 or r2.id==3 or r2.id==4 or r2.id==5",
		  "expected no more at" },
		{ "r2.id <= plus_drift(1", "expected \")\" at the end" },
		{ "0x8000000000000000 * r2.id == 0", "expected a factor of at most 31 bits" },
		{ "1 == 1", "the line names no value" },
	};

	(void)state;
	for_each_in_array(each, cases) {
		AUTO_FREE char *message = format("p.txt:2: %s", (*each)[1]);
		AUTO(text) text = { 0 };
		struct program program;

		text_add(&text, HEADING "expect %s\n" STAGE, (*each)[0]);
		assert_false(program_parse(&program, "p.txt", &text, &error));
		if (!starts_with(error.message, message))
			fail_msg("%s", error.message);
	}
}

static void each_program_of_a_log_keeps_its_lines(void **state)
{
	AUTO(text) text = { 0 }, again = { 0 };
	AUTO(log) log = { 0 };
	AUTO(program) joined = { 0 };
	struct lines lines;

	(void)state;
	text_add(&text, HEADING "t0: clock TAI\nexpect r0.time > 0\n\n" PRINTED FEATURE_TEST);
	assert_true(lines_open(&lines, "log", &text, &error) && parse_log(&lines, &log, &error));
	lines_close(&lines);
	log_print(&log, &again);
	assert_string_equal(again.data, text.data);

	assert_true(log_join(&log, &joined));
	text_truncate(&again, 0);
	program_print_expects(&joined, &again);
	assert_string_equal(again.data, "expect r5.count == 5\n");
}

/* Whatever is cut out of any program, a line names the same operation, or is gone with it. */
static void a_line_follows_its_operation(void **state)
{
	struct features features = features_assumed();
	struct random random = random_new(5, 0);
	unsigned kept = 0, gone = 0;

	(void)state;
	for (uint64_t number = 0; number < 300; number++) {
		AUTO(program) whole = generate(&features, &(struct areas){ 0 }, 5, number);
		size_t named = random_below(&random, whole.count), place = 0;
		AUTO_FREE char *line = format("r%zu.end >= r%zu.begin", named, named);
		AUTO(text) why = { 0 }, text = { 0 };
		bool stays = random_percent(&random, 70);

		assert_true(program_add_expect(&whole, line, &why));
		assert_null(broken_rule(&features, &whole));

		AUTO(program) part = { .expects = whole.expects };
		for (size_t op = 0; op < whole.count; op++) {
			place = op == named ? part.count : place;
			if (op == named ? stays : random_percent(&random, 50))
				program_add(&part, &whole.items[op]);
		}

		AUTO_FREE char *moved = format("expect r%zu.end >= r%zu.begin\n", place, place);
		program_print_expects(&part, &text);
		assert_string_equal(text_string(&text), stays ? moved : "");
		++*(stays ? &kept : &gone);
	}
	assert_true(kept && gone);
}

/* A kernel on which every read gives this count, and the operation `refused` fails. */
static struct trace run_on_fake(const struct program *program, int64_t count, int refused)
{
	struct features features = features_assumed();
	struct trace trace = model_predict(&features, program);
	const int64_t words[] = { count, INT64_C(0x0101010101010101) * READ_FILLER };

	for (size_t op = 0; op < program->count; op++) {
		trace.results[op].is_done = true;
		if (program->items[op].kind == OP_READ)
			trace_yield(&trace, op, words, sizeof(words));
		if (refused != NONE && (int)op >= refused && op_is(&program->items[op], CAN_FAIL))
			trace.results[op].value = (int)op == refused ? -EINVAL : -EBADF;
	}
	return trace;
}

static void assert_outcome(const char *source, int64_t count, int refused, const char *expected)
{
	struct features features = features_assumed();
	AUTO(program) program = parse_operations(source);
	AUTO(trace) trace = run_on_fake(&program, count, refused);
	AUTO(verdict) verdict = judge(&features, &program, &trace);
	AUTO(text) outcome = { 0 };

	for_each(violation, &verdict.violations)
		text_add(&outcome, "%s: %s.", violation->claim.oracle, violation->claim.complaint);
	if (!outcome.length)
		checking_of(&features, &program, &trace, &verdict.tally, &outcome);
	assert_string_equal(text_string(&outcome), expected);
}

static void a_line_holds_fails_or_has_no_answer(void **state)
{
	(void)state;
	assert_outcome(FEATURE_TEST, 5, NONE, "");
	assert_outcome(FEATURE_TEST, 4, NONE, "program.expect: read.count == 5 does not hold.");
	assert_outcome(FEATURE_TEST "expect r2.count < 5 or r2.count > 5", 5, NONE,
		       "program.expect: read.count < 5 or read.count > 5 does not hold.");
	assert_outcome(FEATURE_TEST, 5, 0, "the kernel does not take r0, which `expect` rests on");
	assert_outcome(FEATURE_TEST "expect r0.result >= 0", 5, 0,
		       "program.expect: open.result >= 0 does not hold.");
	assert_outcome(FEATURE_TEST "expect r2.word1 == 0", 5, NONE,
		       "a value that is expected at r2 did not come");
}

static void a_prediction_heeds_an_expected_failure(void **state)
{
	struct features features = features_assumed();
	AUTO(program) program = parse_operations(STAGE "expect r4.result == -E2BIG");
	AUTO(trace) trace = model_predict(&features, &program);

	(void)state;
	assert_int_equal(trace.results[4].value, -E2BIG);
}

/* The feature counts nothing, as it would rightly if the write or the exec were gone. */
static struct symptom symptom_on_fake(const struct program *program)
{
	struct features features = features_assumed();
	AUTO(trace) trace = run_on_fake(program, 0, NONE);
	AUTO(verdict) verdict = judge(&features, program, &trace);

	for_each(violation, &verdict.violations)
		if (violation->grounds)
			return symptom_of_violation(violation, &trace);
	return (struct symptom){ 0 };
}

static struct attempt attempt(void *wanted, unsigned job, const struct program *candidate)
{
	struct symptom symptom = symptom_on_fake(candidate);

	(void)job;
	return (struct attempt){ .showing = symptom_same(&symptom, wanted) ? SHOWING_YES
									   : SHOWING_NO };
}

static void settle(void *wanted, void *evidence, bool is_best)
{
	(void)wanted;
	(void)is_best;
	assert_null(evidence);
}

static void minimizing_leaves_what_the_line_rests_on(void **state)
{
	AUTO(program) program = parse_operations("t0: open e5 task-clock\n"
						 "t0: fork t1\n"
						 "t0: open e3 breakpoint watch=2 u1@40:41\n"
						 "t1: open e1 dummy\n"
						 "t0: nap\n"
						 "t0: exec\n"
						 "t0: touch 3\n"
						 "t0: write 7\n"
						 "t0: write 5 watch=2\n"
						 "t1: exit\n"
						 "t0: read e3\n"
						 "t0: disable e3\n"
						 "expect r10.count == 5\n");
	struct symptom wanted = symptom_on_fake(&program);

	(void)state;
	assert_true(minimize(&program, &(struct minimizing){ .attempt = attempt,
							     .settle = settle,
							     .context = &wanted,
							     .rate = { 3, 3 } }));
	assert_prints_as(&program, PRINTED "t0: open e0 breakpoint watch=2 u1@40:41\n"
					   "t0: exec\n"
					   "t0: write 5 watch=2\n"
					   "t0: read e0\n"
					   "expect r3.count == 5\n");
}

static void a_failure_keeps_only_its_own_line(void **state)
{
	struct features features = features_assumed();
	AUTO(program) program = parse_operations(FEATURE_TEST "expect r0.result >= 0");
	AUTO(trace) trace = run_on_fake(&program, 0, NONE);
	AUTO(verdict) verdict = judge(&features, &program, &trace);
	AUTO(failure) failure =
		failure_of_violation(&features, &program, &trace, first_new_violation(&verdict));

	(void)state;
	assert_prints_as(&failure.recording.program, PRINTED FEATURE_TEST);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_finds_its_place_in_the_layout),
		cmocka_unit_test(a_line_is_explained_as_it_was_written),
		cmocka_unit_test(a_bad_line_gets_its_place_and_cause),
		cmocka_unit_test(each_program_of_a_log_keeps_its_lines),
		cmocka_unit_test(a_line_follows_its_operation),
		cmocka_unit_test(a_line_holds_fails_or_has_no_answer),
		cmocka_unit_test(a_prediction_heeds_an_expected_failure),
		cmocka_unit_test(minimizing_leaves_what_the_line_rests_on),
		cmocka_unit_test(a_failure_keeps_only_its_own_line),
	};

	return cmocka_run_group_tests_name("expect", tests, NULL, NULL);
}
