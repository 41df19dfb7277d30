#include "fuzzer/patch/outcomes.h"

#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "fuzzer/regress/regress.h"
#include "fuzzer/report/results.h"
#include "replay/finding/symptom.h"

enum {
	/* Each costs a boot, and a kernel that crashes at once fails every test. */
	ENOUGH_FAILURES = 10,
};

static struct outcome *find(const struct outcomes *outcomes, const struct closing_item *item)
{
	for_each(outcome, outcomes)
		if (outcome->heading == item->heading && strcmp(outcome->title, item->name) == 0)
			return outcome;
	return NULL;
}

static struct outcome *add(struct outcomes *outcomes, const struct closing_item *item,
			   const char *test)
{
	struct outcome *outcome = vector_add(outcomes);

	*outcome = (struct outcome){ .heading = item->heading,
				     .title = format("%s", item->name),
				     .test = format("%s", test) };
	return outcome;
}

static void drop(struct outcomes *outcomes, struct outcome *outcome)
{
	free(outcome->title);
	free(outcome->test);
	json_decref(outcome->entry);
	memmove(outcome, outcome + 1,
		(size_t)(outcomes->items + --outcomes->count - outcome) * sizeof(*outcome));
}

static void take_results(void *context, const struct suite *suite)
{
	struct outcomes *outcomes = context;
	AUTO(closing) all = { 0 };

	outcomes->tests_skipped = suite_count(suite, GRADE_SKIP) + suite_count(suite, GRADE_ERROR);
	outcomes->tests_run = suite->count - outcomes->tests_skipped;
	for_each(result, suite)
		closing_merge(&all, &result->closing);
	for_each(result, suite)
		for_each(item, &result->closing)
			if (item->heading <= HEADING_FIXED && closing_lists(&all, item) &&
			    !find(outcomes, item))
				add(outcomes, item, result->name);
	for_each(outcome, outcomes) {
		AUTO(text) title = { 0 };

		text_add_plain(&title, outcome->title);
		fprintf(stderr, "perfidy: %s: %s\n", heading_words[outcome->heading], title.data);
	}
}

static enum exit_status run_tests(struct regression *regression)
{
	const struct options *options = regression->options;
	struct error error;
	enum exit_status status =
		expected_load(&regression->expected, options->known, options->known_count, &error)
			? regress_run(regression)
			: error_report(&error);

	tests_free(&regression->tests);
	expected_free(&regression->expected);
	return status;
}

enum exit_status outcomes_of_corpus(struct outcomes *outcomes, const struct options *sides)
{
	struct regression regression = { sides, .enough_failures = ENOUGH_FAILURES,
					 .take = take_results, .context = outcomes };
	struct error error;

	return tests_add(&regression.tests, NULL, &error) ? run_tests(&regression)
							  : error_report(&error);
}

/* How the list that ends a run names it. */
static void name_entry(const json_t *entry, struct closing *names)
{
	struct symptom symptom;

	if (symptom_take(entry, &symptom))
		closing_add_symptom(names, HEADING_NEW, &symptom, &(struct features){ 0 });
}

json_t *outcomes_of_campaign(struct outcomes *outcomes, const char *folder)
{
	struct results results;
	struct error ignored; /* the campaign has said what kept it from starting */

	if (!results_load(&results, folder, &ignored))
		return NULL;
	for_each(finding, &results.findings) {
		AUTO(closing) own = { 0 }, alike = { 0 };

		if (finding->standing != STANDING_NEW || !finding->folder)
			continue;
		name_entry(finding->entry, &own);
		closing_merge(&alike, &own);
		for_each_item(variant, finding->variants)
			name_entry(variant, &alike);
		for_each(item, &alike) {
			struct outcome *tested = find(outcomes, item);

			if (tested && !tested->entry)
				drop(outcomes, tested);
		}
		for_each(item, &own)
			add(outcomes, item, finding->folder)->entry = json_incref(finding->entry);
	}

	json_t *summary = json_incref(results.summary);
	results_free(&results);
	return summary;
}

struct probe {
	const struct outcomes *all;
	size_t step;
	VECTOR(struct outcome *) asked; /* one for each test */
};

/* Then its test has met another patch's bug first, and says nothing of this one. */
static bool fails_as_another(const struct probe *probe, const struct outcome *outcome,
			     const struct closing *shown)
{
	bool is_another = false;

	for_each(item, shown) {
		const struct outcome *named =
			item->heading < HEADING_FIXED ? find(probe->all, item) : NULL;

		if (named && strcmp(named->title, outcome->title) == 0)
			return false;
		is_another |= named != NULL;
	}
	return is_another;
}

static void narrow(void *context, const struct suite *suite)
{
	const struct probe *probe = context;

	for (size_t i = 0; i < MIN(suite->count, probe->asked.count); i++) {
		struct outcome *outcome = probe->asked.items[i];
		enum grade grade = suite->items[i].grade;

		if (fails_as_another(probe, outcome, &suite->items[i].closing))
			continue;
		if (grade == (outcome->heading == HEADING_FIXED ? GRADE_XPASS : GRADE_FAIL))
			outcome->after = probe->step;
		else if (grade != GRADE_ERROR && grade != GRADE_FAIL)
			outcome->before = probe->step;
	}
}

static void try_step(struct outcomes *outcomes, const struct series *series, size_t step,
		     struct options sides)
{
	struct error error;
	AUTO_FREE char *image = series_build(series, step, &error);
	struct probe probe = { outcomes, .step = step };
	struct regression regression = { &sides, .take = narrow, .context = &probe };

	if (!image) {
		error_report(&error);
		return;
	}
	sides.target.kernel = image;
	sides.out = NULL;
	for_each(outcome, outcomes)
		if (outcome->before < step && step < outcome->after &&
		    tests_add_one(&regression.tests, outcome->test, &error))
			*vector_add(&probe.asked) = outcome;
	if (probe.asked.count)
		run_tests(&regression);
	free((void *)probe.asked.items);
}

/* The untried step that is nearest to the middle of its range, or 0. */
static size_t next_step(const struct outcome *outcome, const bool *is_tried)
{
	size_t middle = (outcome->before + outcome->after) / 2;

	for (size_t away = 0; away < outcome->after - outcome->before; away++) {
		if (middle - outcome->before > away && !is_tried[middle - away])
			return middle - away;
		if (away && middle + away < outcome->after && !is_tried[middle + away])
			return middle + away;
	}
	return 0;
}

void outcomes_blame(struct outcomes *outcomes, const struct series *series,
		    const struct options *sides)
{
	AUTO_FREE bool *is_tried = allocate(series->count * sizeof(*is_tried));

	for_each(outcome, outcomes)
		outcome->after = series->count - 1;
	for_each(outcome, outcomes) {
		for (size_t step; !interrupted() && (step = next_step(outcome, is_tried));) {
			is_tried[step] = true;
			try_step(outcomes, series, step, *sides);
		}
	}
}

static json_t *describe(const struct outcome *outcome, const char *folder)
{
	const json_t *entry = outcome->entry;

	return json_pack("{s:o, s:I, s:I, s:o, s:b, s:O*, s:O*}", "title",
			 field_string(outcome->title), "first_patch",
			 (json_int_t)outcome->before + 1, "last_patch", (json_int_t)outcome->after,
			 entry ? "finding" : "test",
			 field_string(outcome->test + (entry ? strlen(folder) + 1 : 0)), "private",
			 json_flag_at(entry, "private"), "program_rate",
			 json_at(entry, "program_rate"), "baseline", json_at(entry, "baseline"));
}

void outcomes_describe(const struct outcomes *outcomes, const char *folder, json_t *answer)
{
	for (enum heading heading = 0; heading <= HEADING_FIXED; heading++)
		field_put(answer, heading_words[heading], json_array());
	/* Findings first: they have a reproducer. */
	for (int is_finding = 1; is_finding >= 0; is_finding--)
		for_each(outcome, outcomes)
			if ((outcome->entry != NULL) == is_finding)
				json_array_append_new(
					json_at(answer, heading_words[outcome->heading]),
					describe(outcome, folder));
}

void outcomes_free(struct outcomes *outcomes)
{
	while (outcomes->count)
		drop(outcomes, &outcomes->items[outcomes->count - 1]);
	free(outcomes->items);
}
