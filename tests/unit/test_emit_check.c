/* A reproducer's check is mere arithmetic, so it can run here without the rest. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process.h"
#include "base/random.h"
#include "model/model.h"
#include "replay/emit/check.h"
#include "replay/emit/compile.h"
#include "replay/emit/helpers.h"
#include "replay/emit/names.h"
#include "replay/emit/plan.h"
#include "replay/emit/values.h"
#include "tests/support/traces.h"

enum {
	CLAIMS = 150,
	/* In the recording that made-up claims are about. */
	READ = 2,
	DRAIN = 3
};

static struct features features;
static const char recorded_program[] =
	"t0: open e0 task-clock read_format=TOTAL_TIME_ENABLED|TOTAL_TIME_RUNNING\n"
	"t0: mmap e0 1\nt0: read e0\nt0: drain e0\nt0: nap\n";
static const int64_t words[] = { -1, 2, 5000 };
static const uint64_t ring[] = {
	56,
	PERF_RECORD_SAMPLE | UINT64_C(16) << 48,
	3,
	PERF_RECORD_LOST | UINT64_C(24) << 48,
	7,
	2,
	PERF_RECORD_SAMPLE | UINT64_C(2) << 32 | UINT64_C(16) << 48,
	UINT64_C(4000) << 32 | 1,
};

static struct value any_value(struct random *random)
{
	static const enum value_kind kinds[] = { VALUE_BYTES, VALUE_UNFRAMED, VALUE_LOST };

	switch (random_below(random, 6)) {
	case 0:
		return value_of(random_below(random, 2) ? VALUE_BEGIN : VALUE_END, READ);
	case 1:
		return value_of(kinds[random_below(random, ARRAY_SIZE(kinds))], DRAIN);
	case 2:
		return records_of(DRAIN, PERF_RECORD_SAMPLE);
	case 3:
		return (struct value){ .kind = VALUE_FIELD,
				       .op = DRAIN,
				       .type = PERF_RECORD_SAMPLE,
				       .nth = (uint32_t)random_below(random, 2),
				       .offset = 8 + 4 * (int)random_below(random, 2),
				       .size = 4 * (uint8_t)random_below(random, 2),
				       .name = "field" };
	default:
		return word_of(READ, random_below(random, ARRAY_SIZE(words)), "word");
	}
}

static struct sum any_sum(struct random *random, uint64_t terms)
{
	struct sum sum = constant((int64_t)random_below(random, 7) - 3);

	while (terms--)
		sum_add(&sum, (int64_t)random_below(random, 5) - 2 ?: 1, any_value(random));
	return sum;
}

static struct claim any_claim(struct random *random)
{
	struct claim claim = { .complaint = "100% \"wrong\"", .op = DRAIN };

	for (uint64_t left = random_below(random, 2); left; left--)
		premises_add(&claim.premises, any_value(random), random_below(random, 4), 2);
	claim.count = 1 + random_below(random, 2);
	for (size_t i = 0; i < claim.count; i++) {
		struct comparison *comparison = &claim.alternatives[i];

		comparison->seen = any_sum(random, 1 + random_below(random, 2));
		comparison->bound = any_sum(random, random_below(random, 3));
		if (i && random_below(random, 2)) {
			*comparison = claim.alternatives[0];
			comparison->bound.constant += (int64_t)random_below(random, 3) - 1;
		}
		comparison->relation = random_below(random, 4);
		comparison->allows_drift =
			comparison->relation >= IS_AT_MOST && random_below(random, 2);
	}
	return claim;
}

/* A function that gives the recorded values to the check's variables, and then checks. */
static void add_check(const struct reproducer *reproducer, int number, struct text *out)
{
	struct emitter emitter = emitter_new(reproducer);
	const struct result *read = &reproducer->trace->results[READ];
	struct text body = { 0 };

	emitter.ring_reading = RING_IS_COPIED; /* there is no ring here */
	text_add(&body, "%s = %" PRIu64 ";\n", value_in_c(&emitter, value_of(VALUE_BEGIN, READ)),
		 read->begin);
	text_add(&body, "%s = %" PRIu64 ";\n", value_in_c(&emitter, value_of(VALUE_END, READ)),
		 read->end);
	for (size_t i = 0; step_keeps(&emitter.steps[READ], VALUE_WORD) && i < ARRAY_SIZE(words);
	     i++)
		text_add(&body, "%s = %" PRId64 ";\n",
			 value_in_c(&emitter, word_of(READ, i, "word")), words[i]);
	text_add(&body, "%s = (struct records){ %" PRIu64 ", {", yield_variable(&emitter, DRAIN),
		 ring[0]);
	for (size_t i = 1; i < ARRAY_SIZE(ring); i++)
		text_add(&body, "%#" PRIx64 ",", ring[i]);
	text_add(&body, "} };\n");
	emit_check(&emitter, &body);
	text_add(out, "static void check%d(void)\n{\n", number);
	emit_with_variables(&emitter, &body, out);
	text_add(out, "}\n");
	text_free(&body);
	emitter_free(&emitter);
}

static void the_printed_check_agrees_with_the_evaluator(void **state)
{
	static const char statuses[] = {
		[CLAIM_HOLDS] = '0', [CLAIM_FAILS] = '1', [CLAIM_CANNOT_TELL] = '4'
	};
	struct program program = parse_operations(recorded_program);
	struct trace trace = model_predict(&features, &program);
	struct text checks = { 0 }, calls = { 0 }, code = { 0 };
	struct random random = random_new(1, 0);
	char expected[CLAIMS + 1] = "";

	(void)state;
	trace.results[READ] =
		(struct result){ .value = 24, .begin = 1, .end = 4001, .is_done = true };
	trace_yield(&trace, READ, words, sizeof(words));
	trace_yield(&trace, DRAIN, ring, sizeof(ring));
	for (int i = 0; i < CLAIMS; i++) {
		struct claim claim = any_claim(&random);

		expected[i] = statuses[claim_evaluate(&claim, &trace)];
		add_check(&(struct reproducer){ .features = &features,
						.program = &program,
						.trace = &trace,
						.claims = &claim,
						.claim_count = 1 },
			  i, &checks);
		text_add(&calls, "if (!fork()) { check%d(); _exit(0); }\n", i);
		text_add(&calls,
			 "waitpid(-1, &status, 0); dprintf(1, \"%%d\", WEXITSTATUS(status));\n");
	}
	for_each_in_array(status, statuses)
		assert_non_null(strchr(expected, *status));
	text_add(&checks, "int main(void)\n{\nint status;\n%s}\n", calls.data);
	emit_helpers(&(struct emitter){ .reproducer = &(struct reproducer){ .features = &features },
					.program = &program },
		     checks.data, &code);
	text_add(&code, "#include <stdio.h>\n%s", checks.data);
	assert_null(strstr(code.data, "syscall"));

	struct error error;
	AUTO_FREE char *folder = folder_create_temporary(&error);
	AUTO_FREE char *source = format("%s/checks.c", folder),
		       *binary = format("%s/checks", folder);
	if (!file_write(source, code.data, code.length, &error) ||
	    !compile_c(arch_named(NULL, &error), source, binary,
		       (const char *[]){ "-Wno-unused-but-set-variable", NULL }, &error))
		fail_msg("%s", error.message);

	struct command run = { .arguments = (const char *[]){ binary, NULL } };
	assert_true(command_run(&run, &error));
	folder_remove(folder);
	assert_string_equal(text_string(&run.output), expected);
	assert_non_null(strstr(text_string(&run.errors), "100% \"wrong\": "));
	command_free(&run);
	text_free(&code);
	text_free(&checks);
	text_free(&calls);
	trace_free(&trace);
	program_free(&program);
}

static void an_alternative_that_adds_nothing_is_left_out(void **state)
{
	AUTO(program) program = parse_operations(recorded_program);
	struct trace trace = model_predict(&features, &program);
	struct sum seen = just(word_of(READ, 0, "word")), bound = constant(361);
	struct claim claim = { .complaint = "too high", .op = READ };
	AUTO(text) code = { 0 };

	(void)state;
	claim_allow(&claim, &seen, IS_AT_MOST, &bound);
	claim_allow(&claim, &seen, IS_EQUAL, &bound);
	add_check(&(struct reproducer){ .features = &features,
					.program = &program,
					.trace = &trace,
					.claims = &claim,
					.claim_count = 1 },
		  0, &code);
	assert_non_null(strstr(code.data, "> 361"));
	assert_null(strstr(code.data, "!= 361"));
	trace_free(&trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_printed_check_agrees_with_the_evaluator),
		cmocka_unit_test(an_alternative_that_adds_nothing_is_left_out),
	};

	features = features_assumed();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
