/* What may follow a program's last look: a tail, or a race of two aimed operations. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "generators/aimed_races.h"
#include "generators/generate.h"
#include "generators/tail.h"
#include "tests/support/limits.h"
#include "tests/support/traces.h"

enum {
	TAILS = 120,
	PAIRS = 1500,
};

static const struct areas everything;
static struct features features;

static bool model_follows(const struct program *program)
{
	struct model *model = model_new(&features, program, NULL);

	model_advance(model, program->count);

	bool follows = !model->is_lost;
	model_delete(model);
	return follows;
}

static void a_tail_adds_quick_calls_that_succeed_and_can_be_judged(void **state)
{
	size_t tails = 0, calls = 0, violations = 0;

	(void)state;
	for (uint64_t number = 0; number < TAILS; number++) {
		struct program plain = generate(&features, &everything, 1, number);
		struct program longer = program_copy(&plain);

		add_tail(&longer, &features, random_new(2, number));

		struct program start = longer;
		struct trace likely = model_predict(&features, &longer);
		start.count = plain.count;
		assert_true(programs_are_equal(&start, &plain));
		assert_in_range(longer.count - plain.count, 0, 750);
		assert_keeps_rules(&features, &longer);
		tails += longer.count > plain.count;
		if (longer.count > plain.count)
			assert_true(model_follows(&longer));
		for (size_t i = plain.count; i < longer.count; i++) {
			calls += op_is_perf_call(&longer.items[i]);
			violations += likely.results[i].value < 0;
		}
		trace_free(&likely);
		program_free(&plain);
		program_free(&longer);
	}
	assert_in_range(tails, TAILS / 2, TAILS);
	assert_in_range(calls / tails, 150, 650);
	assert_in_range(violations, 0, calls / 100);
}

static void some_programs_can_have_no_tail(void **state)
{
	static const char *const cases[] = {
		"t0: nap\n",
		"t0: open e0 breakpoint\nt0: close e0\n",
		"t0: open e0 breakpoint\nt0: thread t1\nrace\nt0: close e0\nt1: read e0\nend\n",
		/* These are beyond a generator's names. */
		"t0: open e700 breakpoint\n",
		"t0: open e0 breakpoint\nt0: thread t15\nt15: nap\n",
	};

	(void)state;
	for_each_in_array(operations, cases) {
		struct program program = parse_operations(*operations);
		size_t before = program.count;

		add_tail(&program, &features, random_new(3, 0));
		assert_int_equal(program.count, before);
		program_free(&program);
	}
}

static void seed_and_number_give_three_programs_in_four_a_tail(void **state)
{
	struct program plain = parse_operations("t0: open e0 breakpoint\n");
	int tails = 0;

	(void)state;
	for (uint64_t number = 0; number < 100; number++) {
		struct program copies[] = { program_copy(&plain), program_copy(&plain) };

		for_each_in_array(copy, copies)
			maybe_add_tail(copy, &features, 4, number);
		assert_true(programs_are_equal(&copies[0], &copies[1]));
		tails += copies[0].count > plain.count;
		for_each_in_array(copy, copies)
			program_free(copy);
	}
	assert_in_range(tails, 60, 90);
	program_free(&plain);
}

struct pairs {
	op_set kinds;		/* that raced with another actor's operation, on another CPU */
	uint64_t magnitudes;	/* of the delays */
	uint64_t delayed;	/* bit 0: the event's own task; bit 1: its rival */
	unsigned count, prompt; /* the latter have no delay */
};

static void count_pair(struct pairs *pairs, const struct draft *draft)
{
	op_set kinds = 0;
	uint64_t cpus = 0;
	const struct op *delay = NULL;

	for_each(op, &draft->program) {
		if (op->race && op->kind == OP_SPIN) {
			delay = op;
		} else if (op->race) {
			kinds |= KIND(op->kind);
			cpus |= BIT(draft->model->actors[op->actor].cpu);
		}
	}
	if (count_bits(cpus) < 2)
		return;
	pairs->count++;
	pairs->kinds |= kinds;
	pairs->prompt += !delay;
	pairs->magnitudes |= delay ? BIT(63 - __builtin_clzll((uint64_t)delay->arg[0])) : 0;
	pairs->delayed |= delay ? BIT(delay->actor != 0) : 0;
}

static void pairs_meet_on_two_cpus_with_all_sorts_of_delay(void **state)
{
	const op_set wanted = KIND(OP_CLOSE) | KIND(OP_EXIT) | KIND(OP_FORK) | KIND(OP_EXEC) |
			      KIND(OP_MMAP) | KIND(OP_MUNMAP) | KIND(OP_SET_OUTPUT) |
			      KIND(OP_HOTPLUG);
	struct program stage = parse_operations("t0: open e0 task-clock\nt0: open e1 task-clock\n"
						"t0: mmap e1 1\n");
	struct pairs pairs = { 0 };

	(void)state;
	for (uint64_t number = 0; number < PAIRS; number++) {
		struct draft draft = draft_new(&features, random_new(5, number));

		draft.profile = profile_draw(&draft.random, &features, &everything);
		draft.model = model_new(&features, &draft.program, NULL);
		draft.names = 2;
		for_each(op, &stage)
			assert_true(draft_add(&draft, *op));
		race_pair(&draft);
		count_pair(&pairs, &draft);
		assert_keeps_rules(&features, &draft.program);
		model_delete(draft.model);
		program_free(&draft.program);
	}
	assert_in_range(pairs.count, PAIRS * 9 / 10, PAIRS);
	assert_int_equal(pairs.kinds & wanted, wanted);
	assert_int_equal(pairs.magnitudes & (BIT(11) - 1), BIT(11) - 1);
	assert_int_equal(pairs.delayed, 3);
	assert_in_range(pairs.prompt, PAIRS / 20, PAIRS / 3);
	program_free(&stage);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tail_adds_quick_calls_that_succeed_and_can_be_judged),
		cmocka_unit_test(some_programs_can_have_no_tail),
		cmocka_unit_test(seed_and_number_give_three_programs_in_four_a_tail),
		cmocka_unit_test(pairs_meet_on_two_cpus_with_all_sorts_of_delay),
	};

	features = features_assumed();
	return cmocka_run_group_tests_name("endings", tests, NULL, NULL);
}
