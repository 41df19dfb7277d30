/* The sampling hole, measured on made-up samples. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "fuzzer/campaign/hole.h"
#include "program/fragments/records.h"
#include "tests/support/traces.h"

static void add_sample(struct records *records, uint64_t time)
{
	struct perf_event_header header = { .type = PERF_RECORD_SAMPLE, .size = 16 };

	memcpy(&records->data[records->size / 8], &header, sizeof(header));
	records->data[records->size / 8 + 1] = time;
	records->size += header.size;
}

static void gaps_across_installs_are_told_from_the_rest(void **state)
{
	struct features features = features_assumed();
	struct program program = hole_program(&features);
	struct trace trace = trace_new(program.count);
	struct records *records = allocate(sizeof(*records));
	uint64_t now = 1000;

	(void)state;
	assert_int_equal(hole_measure(&program, &trace).installs, 0);
	for (size_t i = 0; i < program.count; i++) {
		const struct op *op = &program.items[i];

		trace.results[i].begin = now + 1;
		trace.results[i].end = now + 2;
		if (op->kind == OP_OPEN)
			add_sample(records, now += 700 + 10 * (uint64_t)op->arg[ARG_EVENT]);
		for (int nth = 0; op->kind == OP_SPIN && nth < 3; nth++)
			add_sample(records, now += 500);
	}
	trace_yield(&trace, program.count - 1, records, sizeof(records->size) + records->size);

	struct hole hole = hole_measure(&program, &trace);
	assert_int_equal(hole.installs, 9);
	assert_int_equal(hole.usual_gap, 500);
	assert_int_equal(hole.install_gap, 750);
	assert_int_equal(hole.longest_gap, 790);
	free(records);
	trace_free(&trace);
	program_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gaps_across_installs_are_told_from_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
