/* A race that opens or forks is held to some order of its operations. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "oracles/verdict.h"
#include "program/order.h"
#include "tests/support/traces.h"

/* Of corpus/sound/open-races-fork.txt. */
enum {
	OPEN = 2,
	FORK,
	FIRST_READ = 5,
	SECOND_READ = 8,
};

enum timing {
	OVERLAPPING,
	OPEN_FIRST,
	FORK_FIRST,
};

static struct recording run_with(enum timing timing, int64_t first, int64_t second)
{
	struct recording run = load_trace("open-races-fork", "sound");
	struct result *results = run.trace.results;
	uint64_t start = results[OPEN - 1].end;

	results[OPEN].begin = start + (timing == FORK_FIRST ? 20 : 0);
	results[FORK].begin = start + (timing == OPEN_FIRST ? 20 : 0);
	results[OPEN].end = results[OPEN].begin + 10;
	results[FORK].end = results[FORK].begin + 10;
	memcpy(run.trace.data.data + results[FIRST_READ].offset, &first, sizeof(first));
	memcpy(run.trace.data.data + results[SECOND_READ].offset, &second, sizeof(second));
	return run;
}

static const struct outcome {
	enum timing timing;
	int64_t first, second;
	bool is_sound;
} outcomes[] = {
	{ OVERLAPPING, 0, 0, true },  { OVERLAPPING, 3, 7, true },  { OPEN_FIRST, 3, 7, true },
	{ FORK_FIRST, 0, 0, true },   { OPEN_FIRST, 0, 0, false },  { FORK_FIRST, 3, 7, false },
	{ OVERLAPPING, 2, 6, false }, { OVERLAPPING, 3, 3, false }, { OVERLAPPING, 0, 4, false },
};

static void holds_in_each_sound_run(const struct claim *claim)
{
	for_each_in_array(outcome, outcomes) {
		AUTO(recording) run = run_with(outcome->timing, outcome->first, outcome->second);

		assert_true(!outcome->is_sound || claim_evaluate(claim, &run.trace) == CLAIM_HOLDS);
	}
}

/* A failure's claim goes into a reproducer, which may meet any order. */
static void only_what_one_order_gives_is_sound(void **state)
{
	(void)state;
	for_each_in_array(outcome, outcomes) {
		AUTO(recording) run = run_with(outcome->timing, outcome->first, outcome->second);
		AUTO(verdict) verdict = judge(&run.features, &run.program, &run.trace);

		assert_int_equal(verdict.violations.count, !outcome->is_sound);
		assert_int_equal(verdict.tally.blind[BLIND_WILD_RACE], 0);
		for_each(violation, &verdict.violations) {
			assert_int_equal(claim_evaluate(&violation->claim, &run.trace),
					 CLAIM_FAILS);
			holds_in_each_sound_run(&violation->claim);
		}
	}
}

static void claims_made_in_advance_allow_each_order(void **state)
{
	AUTO(recording) run = run_with(OVERLAPPING, 2, 6);
	AUTO_FREE struct claims claims =
		claims_about(&run.features, &run.program, &run.trace, NONE);
	int failed = 0;

	(void)state;
	for_each(claim, &claims) {
		holds_in_each_sound_run(claim);
		failed += claim_evaluate(claim, &run.trace) == CLAIM_FAILS;
	}
	assert_true(failed > 0);
}

static void each_actor_keeps_its_own_order(void **state)
{
	static const struct {
		const char *race;
		int orders;
	} races[] = {
		{ "t0: close e0\nt1: spin 5\nt1: read e0\n", 2 },
		{ "t0: close e0\nt0: close e1\nt1: read e0\nt1: read e1\n", 6 },
		{ "t0: close e0\nt1: read e0\nt2: read e0\nt1: read e1\n", 12 },
		{ "t0: close e0\nt0: close e1\nt1: read e0\nt1: read e1\nt2: exit\n", 0 },
		{ "t0: close e0\nt1: write 5\n", 1 },
		{ "t0: close e0\nt1: remap e0\n", 0 },
		{ "t0: enable e0\nt1: read e0\n", 0 },
	};

	(void)state;
	for_each_in_array(each, races) {
		AUTO_FREE char *lines =
			format("t0: thread t1\nt0: thread t2\nrace\n%send\n", each->race);
		AUTO(program) program = parse_operations(lines);
		struct order order;
		int orders = order_first(&program, &order);

		while (orders && order_next(&program, &order))
			orders++;
		assert_int_equal(orders, each->orders);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_one_order_gives_is_sound),
		cmocka_unit_test(claims_made_in_advance_allow_each_order),
		cmocka_unit_test(each_actor_keeps_its_own_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
