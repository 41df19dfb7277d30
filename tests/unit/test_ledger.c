/* Which failures a campaign takes for duplicates, and which it spends time on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/clock.h"
#include "fuzzer/ledger.h"

#define PLENTY_OF_TIME (100000 * SECOND)

static int set_up(void **state)
{
	*state = allocate(sizeof(struct ledger));
	return 0;
}

static int tear_down(void **state)
{
	ledger_free(*state);
	free(*state);
	return 0;
}

static struct symptom symptom(const char *kind, int key)
{
	struct symptom made = { .quirk = NONE };

	snprintf(made.kind, sizeof(made.kind), "%s", kind);
	snprintf(made.key, sizeof(made.key), "%s %d", kind, key);
	return made;
}

/* A confirmed failure whose triage, if it gets one, takes a second. */
static bool meet(struct ledger *ledger, const char *kind, int key, int minimized_key,
		 uint64_t work_time)
{
	struct symptom seen = symptom(kind, key), minimized = symptom(kind, minimized_key);
	bool admitted = ledger_admit(ledger, &seen, work_time);

	if (admitted)
		ledger_settle(ledger, &seen, &minimized, true, SECOND);
	return admitted;
}

static void keys_meet_after_minimizing(void **state)
{
	struct ledger *ledger = *state;

	assert_true(meet(ledger, "a", 1, 0, PLENTY_OF_TIME));
	assert_true(meet(ledger, "a", 2, 0, PLENTY_OF_TIME));
	for (int key = 0; key <= 2; key++)
		assert_false(meet(ledger, "a", key, 0, PLENTY_OF_TIME));
	assert_int_equal(ledger->entries.count, 1);
	assert_int_equal(ledger->entries.items[0].duplicates, 4);
	assert_int_equal(ledger->untriaged, 0);
}

static void duplicates_are_sampled_ever_more_rarely(void **state)
{
	struct ledger *ledger = *state;
	int triaged = 0;

	for (int i = 0; i < 5000; i++)
		triaged += meet(ledger, "a", 1, 0, PLENTY_OF_TIME);
	assert_in_range(triaged, 3, 6);
	assert_int_equal(ledger->entries.items[0].duplicates, 4999);
}

static void a_sample_finds_the_bug_behind_a_known_key(void **state)
{
	struct ledger *ledger = *state;

	meet(ledger, "a", 1, 0, PLENTY_OF_TIME);
	for (int i = 0; i < 10; i++)
		meet(ledger, "a", 1, 7, PLENTY_OF_TIME);
	assert_int_equal(ledger_count(ledger, true), 2);
}

static void triage_keeps_to_its_share_but_for_new_kinds(void **state)
{
	struct ledger *ledger = *state;
	uint64_t now = 0;

	for (int key = 1; key < 2000; key++)
		now += meet(ledger, "a", key, 0, now) ? SECOND : 10 * MILLISECOND;
	assert_in_range(ledger->triage_time, now / 5, now / 4 + SECOND);
	assert_false(meet(ledger, "a", 5000, 0, 0));
	assert_true(meet(ledger, "b", 1, 0, 0));
}

static void one_kind_does_not_flood_the_folder(void **state)
{
	struct ledger *ledger = *state;

	for (int key = 0; key < 10000; key++)
		meet(ledger, "a", key, key, PLENTY_OF_TIME);
	assert_in_range(ledger->entries.count, 3, 7);
	assert_int_equal(ledger->entries.count + ledger->untriaged, 10000);
}

static void two_jobs_do_not_triage_one_kind(void **state)
{
	struct ledger *ledger = *state;
	struct symptom first = symptom("a", 1), second = symptom("a", 2);

	assert_true(ledger_admit(ledger, &first, PLENTY_OF_TIME));
	assert_false(ledger_admit(ledger, &second, PLENTY_OF_TIME));
	assert_non_null(ledger_settle(ledger, &first, &first, true, SECOND));
	assert_true(ledger_admit(ledger, &second, PLENTY_OF_TIME));
}

static void a_crash_is_triaged_once(void **state)
{
	struct ledger *ledger = *state;
	struct symptom crash = symptom("WARNING in f", 0);

	crash.is_crash = true;
	assert_true(ledger_admit(ledger, &crash, PLENTY_OF_TIME));
	ledger_settle(ledger, &crash, &crash, true, SECOND);
	for (int i = 0; i < 100; i++)
		assert_false(ledger_admit(ledger, &crash, PLENTY_OF_TIME));
}

static void an_unconfirmed_failure_gets_another_chance(void **state)
{
	struct ledger *ledger = *state;
	struct symptom seen = symptom("a", 1);

	assert_true(ledger_admit(ledger, &seen, PLENTY_OF_TIME));
	assert_non_null(ledger_settle(ledger, &seen, &seen, false, SECOND));
	assert_int_equal(ledger_count(ledger, true), 0);
	assert_true(ledger_knows(ledger, &seen, false));
	assert_false(ledger_knows(ledger, &seen, true));

	assert_true(meet(ledger, "a", 1, 1, PLENTY_OF_TIME));
	assert_false(meet(ledger, "a", 1, 1, PLENTY_OF_TIME));
	assert_int_equal(ledger_count(ledger, true), 1);
	assert_int_equal(ledger->entries.items[1].duplicates, 1);
}

static void sameness_ignores_the_key_and_heeds_the_quirk(void **state)
{
	struct symptom first = symptom("a", 1), second = symptom("a", 2), other = symptom("b", 1);

	(void)state;
	assert_true(symptom_same(&first, &second));
	assert_false(symptom_same(&first, &other));
	second.quirk = 0;
	assert_false(symptom_same(&first, &second));
}

#define with_ledger(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_ledger(keys_meet_after_minimizing),
		with_ledger(duplicates_are_sampled_ever_more_rarely),
		with_ledger(a_sample_finds_the_bug_behind_a_known_key),
		with_ledger(triage_keeps_to_its_share_but_for_new_kinds),
		with_ledger(one_kind_does_not_flood_the_folder),
		with_ledger(two_jobs_do_not_triage_one_kind),
		with_ledger(a_crash_is_triaged_once),
		with_ledger(an_unconfirmed_failure_gets_another_chance),
		cmocka_unit_test(sameness_ignores_the_key_and_heeds_the_quirk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
