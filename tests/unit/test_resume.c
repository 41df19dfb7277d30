/* What a campaign carries from one run to the next, and what --known and --shard mean. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/file.h"
#include "fuzzer/campaign/numbers.h"
#include "fuzzer/campaign/schedule.h"
#include "fuzzer/feedback/corpus_file.h"
#include "fuzzer/store/history.h"
#include "replay/finding/expected.h"
#include "replay/finding/finding.h"

static char *folder;
static struct scratch scratch;
static struct error error;

static int set_up(void **state)
{
	(void)state;
	folder = folder_create_temporary(&error);
	return !folder || !scratch_open(&scratch, folder, false, &error);
}

static int tear_down(void **state)
{
	(void)state;
	scratch_close(&scratch);
	folder_remove(folder);
	free(folder);
	return 0;
}

static void shards_run_each_number_once_however_they_are_stopped(void **state)
{
	enum {
		SHARDS = 3,
		EACH = 200
	};
	struct random random = random_new(1, 0);
	unsigned runs[SHARDS * EACH] = { 0 };

	(void)state;
	for (unsigned shard = 1; shard <= SHARDS; shard++) {
		struct numbers numbers = { .shard = shard, .shards = SHARDS, .limit = EACH };

		for (uint64_t number; numbers_take(&numbers, &number);) {
			assert_int_equal(number % SHARDS, shard - 1);
			assert_in_range(number, 0, ARRAY_SIZE(runs) - 1);
			if (random_percent(&random, 30)) {
				numbers_owe(&numbers, number);
			} else {
				numbers_finish(&numbers, number);
				runs[number]++;
			}
		}
		assert_false(numbers_are_left(&numbers));
		assert_int_equal(numbers.running.count, 0);
		numbers_free(&numbers);
	}
	for_each_in_array(count, runs)
		assert_int_equal(*count, 1);
}

static void a_history_of_any_length_fits_and_is_even(void **state)
{
	static struct history history, loaded;
	struct field_reader reader = { 0 };
	const uint64_t end = 30000 * SECOND;

	(void)state;
	for (uint64_t time = 0; time < end; time += 300 * MILLISECOND)
		history_offer(&history, &(struct totals){ time, { time / SECOND } });
	assert_in_range(history.count, MAX_HISTORY / 2 - 1, MAX_HISTORY - 1);
	assert_int_equal(history.moments[0].time, 0);
	for (size_t i = 1; i < history.count; i++)
		assert_in_range(history.moments[i].time - history.moments[i - 1].time,
				end / MAX_HISTORY, end / (MAX_HISTORY / 2));

	json_t *list = history_to_json(&history, NULL);
	history_from_json(&loaded, list, &reader);
	assert_null(reader.damaged);
	assert_int_equal(loaded.count, history.count);
	assert_memory_equal(loaded.moments, history.moments, history.count * sizeof(struct totals));
	json_decref(list);
}

static void note(void *file, const struct corpus_entry *entry, const struct marks *owned)
{
	assert_true(corpus_file_add(file, entry, owned, &error));
}

static bool store_load(struct corpus_file *store, const char *name, const char *kernel)
{
	*store = (struct corpus_file){ .kernel = kernel, .path = format("%s/%s", folder, name) };

	bool is_loaded = corpus_file_load(store, &error);
	store->corpus.admitted = note;
	store->corpus.context = store;
	return is_loaded;
}

static void store_fill(struct corpus_file *store, const char *name, int offers)
{
	struct random random = random_new(2, 0);
	struct op nap = op_new(OP_NAP, 0);

	assert_true(store_load(store, name, "first"));
	for (int i = 0; i < offers; i++) {
		uint32_t items[] = { (uint32_t)random_below(&random, 50), 50 + (uint32_t)i };
		struct marks marks = { .items = items, .count = 2 - !(i % 8), .edges = 1 };

		if (!i || i == offers / 2)
			assert_true(corpus_file_rewrite(store, &scratch, &error));
		reach_add(&store->reach, &(struct coverage){ 0 }, &marks);
		reach_add_block(&store->reach, 0x81000000 + (uint32_t)i % 7);
		assert_true(corpus_file_add_reach(store, &error));
		corpus_offer(&store->corpus, &(struct program){ .items = &nap, .count = 1 }, &marks,
			     1 + random_below(&random, 1000));
	}
}

static uint64_t owner_id(const struct corpus *corpus, uint32_t mark)
{
	return corpus->owners[mark] ? corpus->places.items[corpus->owners[mark] - 1].id : 0;
}

static void assert_loads_as(const struct corpus_file *kept, const char *name)
{
	struct corpus_file loaded;

	assert_true(store_load(&loaded, name, "first"));
	assert_int_equal(loaded.corpus.count, kept->corpus.count);
	assert_int_equal(loaded.corpus.last_id, kept->corpus.last_id);
	for (uint32_t mark = 0; mark < 2 * MAX_CORPUS_ENTRIES; mark++)
		assert_int_equal(owner_id(&loaded.corpus, mark), owner_id(&kept->corpus, mark));
	assert_int_equal(loaded.reach.edges, kept->reach.edges);
	assert_int_equal(loaded.reach.situations, kept->reach.situations);
	assert_int_equal(loaded.reach.blocks.count, kept->reach.blocks.count);
	corpus_file_close(&loaded);
}

static void the_journal_follows_a_corpus_through_evictions(void **state)
{
	struct corpus_file store;

	(void)state;
	store_fill(&store, "full", MAX_CORPUS_ENTRIES * 8 / 7 + 40);
	assert_int_equal(store.corpus.count, MAX_CORPUS_ENTRIES);
	assert_loads_as(&store, "full");
	corpus_file_close(&store);
}

static void a_torn_end_is_harmless_and_other_damage_is_named(void **state)
{
	static const char torn[] = "\0\0\0\n{\"id\":999,\"co";
	struct corpus_file store, loaded;

	(void)state;
	store_fill(&store, "torn", 30);
	assert_true(write_all(store.fd, torn, sizeof(torn) - 1));
	assert_loads_as(&store, "torn");
	assert_true(write_all(store.fd, "\n", 1));
	assert_false(store_load(&loaded, "torn", "first"));
	assert_non_null(strstr(error.message, "/torn:"));
	assert_non_null(strstr(error.message, "damaged"));
	corpus_file_close(&loaded);
	corpus_file_close(&store);
}

static void another_kernel_inherits_the_programs_until_it_has_run_them(void **state)
{
	struct corpus_file store;

	(void)state;
	store_fill(&store, "moved", 30);

	size_t count = store.corpus.count;
	for (int run = 0; run < 3; run++) {
		corpus_file_close(&store);
		assert_true(store_load(&store, "moved", "second"));
		assert_int_equal(store.corpus.count + store.reach.marks.count, 0);
		assert_int_equal(store.inherited.programs.count, run < 2 ? count : 0);
		store.inherited_run = run ? count : count - 1;
		assert_true(corpus_file_rewrite(&store, &scratch, &error));
	}
	corpus_file_close(&store);
}

static void put_file(const char *below, const char *name, const char *content)
{
	char *path = format("%s/%s", folder, below);
	struct text text = { 0 };

	text_add(&text, "%s", content);
	assert_true(save_text(path, name, &text, &error));
	free(path);
}

/* 1 if the path names the crash, 0 if it does not, and -1 if it is refused. */
static int expects(const char *below, const char *title)
{
	char *path = format("%s/%s", folder, below);
	struct crash crash = { 0 };
	struct expected expected;
	int result = -1;

	snprintf(crash.title, sizeof(crash.title), "%s", title);

	struct symptom symptom = symptom_of_crash(&crash);
	if (expected_load(&expected, (const char *const[]){ path }, 1, &error))
		result = expected_has(&expected, &symptom);
	expected_free(&expected);
	free(path);
	return result;
}

static void known_findings_come_in_four_forms(void **state)
{
	const char *const forms[] = { "old", "old/findings", "old/findings/one", "list.txt" };

	(void)state;
	put_file("old/findings/one", "report.txt", "a title\n\nkey         BUG #1 in f\n");
	put_file("old/unconfirmed/two", "report.txt", "key         BUG in g\n");
	put_file(".", "list.txt", "# BUG in g\r\n\r\n  BUG #1 in f \r\n");
	for_each_in_array(form, forms) {
		assert_int_equal(expects(*form, "BUG #1 in f"), 1);
		assert_int_equal(expects(*form, "BUG in g"), 0);
		assert_int_equal(expects(*form, "BUG"), 0);
	}
	put_file("bad/keyless", "report.txt", "a title\n");
	put_file("bad", "program.txt", "perfidy program 1\nt0: nap\n");
	assert_int_equal(expects("bad/keyless", "BUG"), -1);
	assert_int_equal(expects("bad/program.txt", "BUG"), -1);
	assert_int_equal(expects("absent", "BUG"), -1);
}

static void a_quarter_of_any_campaign_is_untuned_in_few_stretches(void **state)
{
	static const struct progress budgets[] = {
		{ 20 * SECOND, 0 }, { 60 * SECOND, 0 }, { 3600 * SECOND, 0 },
		{ 0, 100 },	    { 0, 72000 },	{ 60 * SECOND, 1000000 },
	};
	const uint64_t each = 50 * MILLISECOND;

	(void)state;
	for_each_in_array(budget, budgets) {
		uint64_t all = budget->time ? budget->time / each : budget->programs;
		uint64_t untuned = 0, changes = 0;
		bool was = false;

		for (uint64_t done = 0; done < all; done++) {
			bool is = is_time_for_untuned((struct progress){ done * each, done },
						      *budget);

			untuned += is;
			changes += is != was;
			was = is;
		}
		assert_int_equal(4 * untuned, all);
		assert_in_range(changes, 1, 1 + all * each / (120 * SECOND));
	}
	assert_false(is_time_for_untuned((struct progress){ SECOND, 19 },
					 (struct progress){ SECOND, 20 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shards_run_each_number_once_however_they_are_stopped),
		cmocka_unit_test(a_quarter_of_any_campaign_is_untuned_in_few_stretches),
		cmocka_unit_test(a_history_of_any_length_fits_and_is_even),
		cmocka_unit_test(the_journal_follows_a_corpus_through_evictions),
		cmocka_unit_test(a_torn_end_is_harmless_and_other_damage_is_named),
		cmocka_unit_test(another_kernel_inherits_the_programs_until_it_has_run_them),
		cmocka_unit_test(known_findings_come_in_four_forms),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
