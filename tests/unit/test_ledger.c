/* Which failures a campaign takes for duplicates, and which it spends time on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/random.h"
#include "fuzzer/ledger/ledger_json.h"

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

static size_t count(const struct ledger *ledger, bool is_confirmed, enum label label)
{
	size_t found = 0;

	for_each(entry, &ledger->entries)
		found += entry->is_confirmed == is_confirmed && entry_label(entry) == label;
	return found;
}

static struct symptom symptom(const char *kind, int key)
{
	struct symptom made = { .bug = NONE };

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

static void a_variant_is_counted_with_its_finding(void **state)
{
	struct ledger *ledger = *state, stored = { 0 };
	struct symptom seen = symptom("b", 1), minimized = symptom("b", 0);
	struct field_reader reader = { 0 };

	assert_true(meet(ledger, "a", 1, 0, PLENTY_OF_TIME));
	ledger->entries.items[0].name = format("a");
	assert_true(ledger_admit(ledger, &seen, PLENTY_OF_TIME));
	ledger_settle_as_variant(ledger, &seen, &minimized, 0, SECOND);
	assert_false(meet(ledger, "b", 1, 0, PLENTY_OF_TIME));
	assert_true(meet(ledger, "b", 2, 0, PLENTY_OF_TIME));
	assert_int_equal(ledger->entries.count, 1);
	assert_int_equal(ledger->entries.items[0].duplicates, 3);

	json_t *object = ledger_to_json(ledger);
	ledger_from_json(&stored, object, &reader);
	assert_true(ledger_knows(&stored, &minimized, true));
	assert_false(ledger_knows(&stored, &seen, true));
	json_decref(object);
	ledger_free(&stored);
}

static void a_variant_can_become_a_finding(void **state)
{
	struct ledger *ledger = *state;
	struct entry promoted = { .symptom = symptom("b", 0), .is_confirmed = true };

	assert_true(meet(ledger, "a", 1, 0, PLENTY_OF_TIME));
	ledger_readmit(ledger, &promoted.symptom);
	ledger_settle_as_variant(ledger, &promoted.symptom, &promoted.symptom, 0, SECOND);
	assert_int_equal(ledger_parent_of(ledger, &promoted.symptom), 0);
	ledger_adopt(ledger, &promoted);
	assert_int_equal(ledger_parent_of(ledger, &promoted.symptom), NONE);
	assert_false(meet(ledger, "b", 0, 0, PLENTY_OF_TIME));
	assert_int_equal(ledger->entries.count, 2);
	assert_int_equal(ledger->entries.items[1].duplicates, 1);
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
	assert_int_equal(count(ledger, true, LABEL_NEW), 2);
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
	assert_int_equal(ledger->entries.items[0].alike, ledger->untriaged);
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
	assert_int_equal(count(ledger, true, LABEL_NEW), 0);
	assert_true(ledger_knows(ledger, &seen, false));
	assert_false(ledger_knows(ledger, &seen, true));

	assert_true(meet(ledger, "a", 1, 1, PLENTY_OF_TIME));
	assert_false(meet(ledger, "a", 1, 1, PLENTY_OF_TIME));
	assert_int_equal(count(ledger, true, LABEL_NEW), 1);
	assert_int_equal(ledger->entries.items[1].duplicates, 1);
}

static void sameness_ignores_the_key_and_heeds_the_bug(void **state)
{
	struct symptom first = symptom("a", 1), second = symptom("a", 2), other = symptom("b", 1);

	(void)state;
	assert_true(symptom_same(&first, &second));
	assert_false(symptom_same(&first, &other));
	second.bug = 0;
	assert_false(symptom_same(&first, &second));
}

static void unconfirmed_folders_are_limited(void **state)
{
	struct ledger *ledger = *state;

	for (int i = 0; i < MAX_UNCONFIRMED + 5; i++) {
		struct symptom seen = symptom("a", i);

		ledger_readmit(ledger, &seen);
		ledger_settle(ledger, &seen, &seen, false, SECOND);
	}
	assert_int_equal(count(ledger, false, LABEL_NEW), MAX_UNCONFIRMED);
	assert_int_equal(ledger->untriaged, 5);
	assert_true(meet(ledger, "b", 1, 1, PLENTY_OF_TIME));
	assert_int_equal(count(ledger, true, LABEL_NEW), 1);
}

static void name_entries(struct ledger *ledger)
{
	for_each(entry, &ledger->entries)
		entry->name = entry->name ?: symptom_name(&entry->symptom);
}

static void store_and_load(struct ledger *ledger)
{
	struct field_reader reader = { 0 };

	name_entries(ledger);

	json_t *stored = ledger_to_json(ledger);
	ledger_free(ledger);
	*ledger = (struct ledger){ 0 };
	ledger_from_json(ledger, stored, &reader);
	assert_null(reader.damaged);
	json_decref(stored);
}

static void a_stored_ledger_decides_as_the_original(void **state)
{
	struct ledger *ledger = *state, twin = { 0 };
	struct random random = random_new(1, 0);

	for (uint64_t i = 0; i < 400; i++) {
		const char *kind = random_percent(&random, 50) ? "a" : "b";
		int key = (int)random_below(&random, 12), minimized = key % 3;

		assert_int_equal(meet(ledger, kind, key, minimized, i * SECOND / 5),
				 meet(&twin, kind, key, minimized, i * SECOND / 5));
		store_and_load(&twin);
	}
	name_entries(ledger);

	json_t *first = ledger_to_json(ledger), *second = ledger_to_json(&twin);
	assert_true(json_equal(first, second));
	json_decref(first);
	json_decref(second);
	ledger_free(&twin);
}

static void labels_are_stored_and_only_new_ones_count(void **state)
{
	struct ledger *ledger = *state;
	const char *const kinds[] = { "a", "b", "c", "d" };

	for_each_in_array(kind, kinds)
		meet(ledger, *kind, 0, 0, PLENTY_OF_TIME);
	ledger->entries.items[0].is_expected = true;
	ledger->entries.items[1].answer.kind = ANSWER_SHOWS;
	ledger->entries.items[2].answer.kind = ANSWER_CANNOT_TELL;
	store_and_load(ledger);
	assert_int_equal(count(ledger, true, LABEL_KNOWN), 1);
	assert_int_equal(count(ledger, true, LABEL_ALREADY_THERE), 1);
	assert_int_equal(count(ledger, true, LABEL_NEW), 2);
}

#define with_ledger(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void an_unfinished_finding_comes_back_while_it_shrinks(void **state)
{
	struct ledger *ledger = *state;
	struct entry better = { .symptom = symptom("a", 2), .operations = 20 };

	assert_true(meet(ledger, "a", 1, 1, 0));
	ledger->entries.items[0].operations = 30;
	ledger->entries.items[0].revisit = REVISIT_IN_TURN;
	assert_null(ledger_take_unfinished(ledger, 2 * SECOND));
	assert_non_null(ledger_take_unfinished(ledger, 4 * SECOND));
	assert_null(ledger_take_unfinished(ledger, PLENTY_OF_TIME));
	ledger_restate(ledger, 0, &better);
	assert_non_null(ledger_take_unfinished(ledger, PLENTY_OF_TIME));
	ledger_restate(ledger, 0, &better);
	assert_null(ledger_take_unfinished(ledger, PLENTY_OF_TIME));
	for (int key = 1; key <= 2; key++) {
		struct symptom seen = symptom("a", key);

		assert_true(ledger_knows(ledger, &seen, true));
	}
}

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
		with_ledger(an_unfinished_finding_comes_back_while_it_shrinks),
		with_ledger(a_variant_is_counted_with_its_finding),
		with_ledger(a_variant_can_become_a_finding),
		with_ledger(an_unconfirmed_failure_gets_another_chance),
		with_ledger(unconfirmed_folders_are_limited),
		with_ledger(a_stored_ledger_decides_as_the_original),
		with_ledger(labels_are_stored_and_only_new_ones_count),
		cmocka_unit_test(sameness_ignores_the_key_and_heeds_the_bug),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
