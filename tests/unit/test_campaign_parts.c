/* Each part of a campaign by itself, with no guest. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/campaign/shelves.h"
#include "fuzzer/campaign/status.h"
#include "replay/finding/describe.h"
#include "replay/finding/folder.h"
#include "replay/finding/remains.h"
#include "tests/support/traces.h"

static struct target target = { .image = "/no/image", .arch = "x86_64", .append = "" };
static struct workspace *workspace;
static struct field_reader reader;
static json_t *saved, *summary;
static struct error error;

static int set_up(void **state)
{
	(void)state;
	workspace = workspace_new(folder_create_temporary(&error), "; resume");
	saved = json_object();
	summary = json_object();
	reader.damaged = NULL;

	bool is_open = scratch_open(workspace_scratch(workspace), workspace_folder(workspace),
				    false, &error);
	return !is_open || unsetenv("TMPDIR");
}

static int tear_down(void **state)
{
	(void)state;
	folder_remove(workspace_folder(workspace));
	workspace_delete(workspace);
	json_decref(saved);
	json_decref(summary);
	return 0;
}

static bool file_has(const char *path, const char *part)
{
	struct text text = { 0 };
	bool has = remains_read_file(workspace_folder(workspace), path, &text, &error) &&
		   strstr(text_string(&text), part);

	text_free(&text);
	return has;
}

static void the_first_error_is_kept_unless_a_write_fails(void **state)
{
	struct text text = { 0 };

	(void)state;
	assert_false(workspace_has_failed(workspace, NULL));
	workspace_fail(workspace, &(struct error){ .message = "first" });
	workspace_fail(workspace, &(struct error){ .message = "second" });
	assert_true(workspace_has_failed(workspace, &error));
	assert_string_equal(error.message, "first");
	assert_false(workspace_cannot_write(workspace));
	assert_false(workspace_write(workspace, "/dev/null/below", "name", &text, AT_ONCE));
	assert_true(workspace_has_failed(workspace, &error) && workspace_cannot_write(workspace));
	assert_int_equal(error.status, STATUS_NO_TARGET);
	assert_true(strstr(error.message, "/dev/null") && ends_with(error.message, "; resume"));
}

static void a_budget_counts_earlier_runs_against_its_limit(void **state)
{
	struct budget *budget = budget_new(100 * SECOND, 2);

	(void)state;
	budget_save(budget, saved);
	field_put(saved, "fuzzing_seconds", json_real(60));
	budget_load(budget, saved, &reader);
	assert_null(reader.damaged);
	budget_start(budget);
	assert_string_equal(budget_activity(budget), "booting");

	uint64_t before = clock_now();
	budget_start_fuzzing(budget);

	uint64_t end = budget_end(budget);
	assert_in_range(end - 40 * SECOND, before, clock_now());
	budget_start_fuzzing(budget);
	assert_int_equal(budget_end(budget), end);
	assert_null(budget_activity(budget));
	before = clock_now();
	budget_refund(budget, before - SECOND);
	assert_in_range(budget_end(budget) - end - SECOND, 0, clock_now() - before);
	free(budget);
}

static void every_counter_is_saved_and_summed_up_as_its_row_says(void **state)
{
	struct counts *counts = counts_new(workspace, (struct numbers){ 0 });
	struct features features = features_assumed();

	(void)state;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		counts_add(counts, counter, 100 - counter);
	counts_save(counts, saved);
	counts_sum_up(counts, &features, summary);
	counts_delete(counts);
	counts = counts_new(workspace, (struct numbers){ 0 });
	counts_load(counts, saved, &reader);
	assert_null(reader.damaged);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		assert_int_equal(counts_add(counts, counter, 0),
				 counters[counter].key ? 100 - counter : 0);
		if (counters[counter].path)
			assert_int_equal(json_count_at(summary, counters[counter].path),
					 100 - counter);
	}
	counts_delete(counts);
}

static void a_program_that_was_running_is_run_again_and_the_shortest_example_stays(void **state)
{
	struct program one = parse_operations("t0: nap\n"),
		       two = parse_operations("t0: write 1\nt0: nap\n");
	struct counts *counts = counts_new(workspace, (struct numbers){ .limit = 2 });
	char *example = format("known/%s.txt", known_bugs[0]->name);
	uint64_t number;

	(void)state;
	assert_true(counts_take_number(counts, &number) && counts_take_number(counts, &number));
	counts_add_program(counts, COUNTER_PROGRAMS, number, false);
	counts_add_known(counts, &two, 0, 0);
	assert_true(file_has(example, "write"));
	counts_add_known(counts, &one, 0, 0);
	counts_save(counts, saved);
	counts_delete(counts);
	counts = counts_new(workspace, (struct numbers){ .limit = 2 });
	counts_load(counts, saved, &reader);
	assert_true(counts_take_number(counts, &number));
	assert_int_equal(number, 0);
	assert_false(counts_have_numbers_left(counts));
	counts_add_known(counts, &two, 0, 0);
	assert_true(file_has(example, "nap") && !file_has(example, "write"));
	counts_delete(counts);
	program_free(&one);
	program_free(&two);
	free(example);
}

static void feedback_survives_without_a_last_save(void **state)
{
	struct feedback *feedback = feedback_new(workspace, "kernel");
	struct program program = parse_operations("t0: nap\n");
	struct marks marks = { .items = (uint32_t[]){ 5, 6, 7 }, .count = 3, .edges = 1 };

	(void)state;
	assert_true(feedback_rewrite(feedback));
	feedback_add_reach(feedback, &(struct coverage){ 0 }, &marks);
	assert_true(corpus_offer(feedback_borrow_corpus(feedback), &program, &marks, 1));
	feedback_return_corpus(feedback);
	feedback_delete(feedback);
	feedback = feedback_new(workspace, "kernel");
	assert_true(feedback_load(feedback, &error));
	field_put(summary, "feedback", json_object());
	feedback_sum_up(feedback, summary);
	assert_int_equal(json_count_at(summary, "feedback.corpus"), 1);
	assert_int_equal(json_count_at(summary, "feedback.situations"), 2);
	feedback_delete(feedback);
	program_free(&program);
}

static void what_was_learnt_of_a_kernel_goes_with_it(void **state)
{
	struct kernels kernels = { .target = &target, .identity = "first" };
	struct expected known = { 0 };
	struct guests *guests = guests_new(&kernels, &known);

	(void)state;
	guests_note_hole(guests, (struct hole){ .installs = 9 });
	kernels_save(&kernels, saved);
	guests_save(guests, saved);
	for (int is_other = 0; is_other < 2; is_other++) {
		guests_delete(guests);
		guests = guests_new(&kernels, &known);
		guests_load(guests, saved, &reader);
		assert_null(reader.damaged);
		assert_int_equal(guests_lack_hole(guests), is_other);
		assert_int_equal(guests_owe_fixes(guests), is_other);
		strcpy(kernels.identity, "second");
	}
	guests_delete(guests);
}

static struct finding a_crash(void)
{
	struct failure failure = { .symptom = symptom_of_crash(
					   &(struct crash){ .title = "WARNING in f" }),
				   .recording.program = parse_operations("t0: nap\n") };
	struct finding finding = finding_new(&failure);

	finding.is_confirmed = true;
	return finding;
}

static void two_pending_failures_with_one_name_are_both_left_over(void **state)
{
	struct pending *pending = pending_new(workspace);
	struct finding finding = a_crash();

	(void)state;
	for (int i = 0; i < 2; i++)
		free(pending_save(pending, &finding, &target, &(struct milestone){ .number = 7 }));
	pending_delete(pending);
	pending = pending_new(workspace);
	for (int i = 0; i < 2; i++) {
		char *folder = pending_take_leftover(pending);
		json_t *loaded = finding_load(folder, NULL);

		assert_int_equal(json_count_at(loaded, "details.number"), 7);
		pending_remove(pending, folder);
		json_decref(loaded);
		free(folder);
	}
	assert_null(pending_take_leftover(pending));
	assert_false(folder_has(workspace_folder(workspace), PENDING_SHELF));
	pending_delete(pending);
	finding_free(&finding);
}

static void a_finding_is_filed_found_again_and_relabelled(void **state)
{
	struct goal goal = { .stops_on_finding = true };
	struct findings *findings = findings_new(workspace, &goal);
	struct finding finding = a_crash();
	struct filing filing = { &finding,
				 &target,
				 { .symptom = finding.best.symptom, .is_confirmed = true },
				 NULL,
				 0 };
	struct status status = { .summary = summary, .options = &(struct options){ .time = 0 } };
	struct text line = { 0 };

	(void)state;
	filing.entry.name = symptom_name(&finding.best.symptom);
	findings_save(findings, saved);
	assert_true(findings_admit(findings, &finding.best.symptom, 0));
	assert_true(findings_file(findings, &filing));
	assert_true(findings_are_enough(findings));
	findings_delete(findings);

	*vector_add(&goal.known) = (struct expected_finding){ .key = format("WARNING in f") };
	findings = findings_new(workspace, &goal);
	findings_load(findings, saved, &reader);
	assert_true(findings_know(findings, &finding));
	findings_relabel(findings, true, &(struct bug_set){ 0 });
	assert_false(findings_are_enough(findings));
	findings_sum_up(findings, summary);
	status_print_line(&status, &line);
	assert_string_equal(line.data, "0:00  0 programs, 0/s  0 new, 1 known\n");

	char *entry = format(FINDINGS_SHELF "/%s/" ENTRY_FILE, filing.entry.name);
	assert_true(file_has(entry, "\"label\": \"known\"") && !file_has(entry, "details"));
	findings_delete(findings);
	expected_free(&goal.known);
	finding_free(&finding);
	text_free(&line);
	free(filing.entry.name);
	free(entry);
}

static void a_crash_is_avoided_only_once_it_has_a_finding_and_takes_too_long(void **state)
{
	const struct crash crash = { .title = "oops" };
	struct symptom symptom = symptom_of_crash(&crash);
	struct suppressions *suppressions = suppressions_new(workspace);
	AUTO(program) program =
		parse_operations("t0: nap\nt0: write 1\nt0: move 0\nt0: nap\nt0: move 0\n");
	struct program harmless = { .items = program.items, .count = 3 };
	AUTO_FREE char *name = symptom_name(&symptom), *shelf = format(FINDINGS_SHELF "/%s", name);
	struct text pattern = { 0 };

	(void)state;
	suppressions_charge(suppressions, &crash, 1000 * SECOND);
	assert_int_equal(suppressions_safe_length(suppressions, &program, SECOND), program.count);
	text_add(&pattern, "perfidy program 1\nt0: write 7\nt0: nap\n");
	workspace_keep(workspace, shelf, "program", NULL, &pattern);
	suppressions_charge(suppressions, &crash, SECOND);
	suppressions_charge(suppressions, &crash, (SUPPRESSION_PERCENT - 1) * SECOND);
	assert_int_equal(suppressions_safe_length(suppressions, &program, 99 * SECOND), 3);
	assert_int_equal(suppressions_safe_length(suppressions, &harmless, 99 * SECOND), 3);
	assert_int_equal(suppressions_safe_length(suppressions, &program, 101 * SECOND),
			 program.count);
	suppressions_delete(suppressions);
}

static void a_baseline_that_boots_replaces_a_stored_one_in_the_report(void **state)
{
	AUTO(finding) finding = a_crash();
	AUTO_FREE char *staged =
		shelves_stage(workspace, &finding, &target,
			      json_pack("{s:{s:{s:b}}}", "details", "baseline", "stored", true));
	AUTO_FREE char *folder = format("%s/shelf/one", workspace_folder(workspace));

	(void)state;
	assert_true(workspace_move(workspace, staged, "shelf", "one"));
	assert_true(file_has("shelf/one/" REPORT_FILE, "only the profile"));
	shelves_update(workspace, folder,
		       json_pack("{s:{s:{s:s}}}", "details", "baseline", "kernel", "6.1"));
	assert_true(file_has("shelf/one/" REPORT_FILE, "6.1, has not been asked"));
	assert_false(folder_has(folder, "report-2.txt"));
}

static void variants_follow_a_finding_whose_key_changes(void **state)
{
	AUTO(finding) finding = a_crash();
	AUTO_FREE char *staged = shelves_stage(workspace, &finding, &target, json_object());
	AUTO_FREE char *folder = format("%s/" FINDINGS_SHELF "/one", workspace_folder(workspace));

	(void)state;
	assert_true(workspace_move(workspace, staged, FINDINGS_SHELF, "one"));

	AUTO_FREE char *variant = shelves_stage(workspace, &finding, &target,
						json_pack("{s:s}", "variant_of", "WARNING in f"));
	assert_true(workspace_move(workspace, variant, VARIANTS_SHELF, "two"));
	finding.best.symptom = symptom_of_crash(&(struct crash){ .title = "WARNING in g" });
	shelves_improve(workspace, folder, &finding, finding_describe(&finding, &target, folder));
	assert_true(
		file_has(VARIANTS_SHELF "/two/" FINDING_FILE, "\"variant_of\": \"WARNING in g\""));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_first_error_is_kept_unless_a_write_fails),
		TEST(a_budget_counts_earlier_runs_against_its_limit),
		TEST(every_counter_is_saved_and_summed_up_as_its_row_says),
		TEST(a_program_that_was_running_is_run_again_and_the_shortest_example_stays),
		TEST(feedback_survives_without_a_last_save),
		TEST(what_was_learnt_of_a_kernel_goes_with_it),
		TEST(two_pending_failures_with_one_name_are_both_left_over),
		TEST(a_finding_is_filed_found_again_and_relabelled),
		TEST(a_crash_is_avoided_only_once_it_has_a_finding_and_takes_too_long),
		TEST(a_baseline_that_boots_replaces_a_stored_one_in_the_report),
		TEST(variants_follow_a_finding_whose_key_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
