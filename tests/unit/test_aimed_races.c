/* The race of two aimed operations that may come before a program's last looks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "generators/aimed_races.h"
#include "generators/generate.h"
#include "tests/support/limits.h"
#include "tests/support/traces.h"

enum {
	PAIRS = 1500,
};

static const struct areas everything;
static struct features features;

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
	int64_t cpu_of[MAX_ACTORS] = { 0 };
	const struct op *delay = NULL;

	for_each(op, &draft->program) {
		if (op->race && op->kind == OP_SPIN) {
			delay = op;
		} else if (op->race && op->kind != OP_HOLD) {
			kinds |= KIND(op->kind);
			cpus |= BIT(cpu_of[op->actor]);
		} else if (op->kind == OP_MOVE) {
			cpu_of[op->actor] = op->arg[0];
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
		cmocka_unit_test(pairs_meet_on_two_cpus_with_all_sorts_of_delay),
	};

	features = features_assumed();
	return cmocka_run_group_tests_name("aimed_races", tests, NULL, NULL);
}
