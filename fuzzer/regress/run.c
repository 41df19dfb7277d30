/* Runs the tests on several guests at once, and prints their results in order. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/profile/profile.h"
#include "fuzzer/profile/stored.h"
#include "fuzzer/regress/regress.h"
#include "replay/finding/folder.h"
#include "replay/finding/kernel.h"
#include "replay/finding/privacy.h"
#include "replay/reproduce/checked.h"

enum {
	TESTS_WORTH_A_BOOT = 20,
	MOST_USUAL_JOBS = 4,
};

struct runner {
	const struct regression *regression;
	struct target *target, *baseline;
	struct stored_profile stored; /* in place of a baseline */

	pthread_mutex_t profile_turn; /* one job completes these, and the others copy them */
	struct features profile, baseline_profile;

	pthread_mutex_t lock; /* for what follows */
	struct suite suite;
	struct test_result *results; /* with room for one more; a name marks those that are in */
	size_t next;
	bool has_begun;
	struct error error; /* the first; its status is 0 if there was none */
};

static void print(struct text *text)
{
	fputs(text_string(text), stdout);
	fflush(stdout);
	text_free(text);
}

/* The plan comes first, and is not known until some test has run: see conclude(). */
static void print_results(struct runner *runner)
{
	const struct result_format *format = runner->regression->format;
	struct suite *suite = &runner->suite;
	struct text out = { 0 };

	for (size_t index = 0; index < suite->planned && !runner->has_begun; index++) {
		runner->has_begun =
			runner->results[index].name && runner->results[index].grade != GRADE_SKIP;
		if (runner->has_begun && format->begin)
			format->begin(suite, &out);
	}
	for (; runner->has_begun && suite->count < suite->planned &&
	       runner->results[suite->count].name;
	     suite->count++)
		if (format->add)
			format->add(suite, suite->count, &out);
	print(&out);
}

static void note_error(struct runner *runner, const struct error *error)
{
	pthread_mutex_lock(&runner->lock);
	if (!runner->error.status)
		runner->error = *error;
	pthread_mutex_unlock(&runner->lock);
}

static bool trial_is_private(const struct trial *trial)
{
	bool is_private = trial->test->private_title && trial->failures.count;

	for_each(shown, &trial->failures)
		is_private = is_private || failure_is_private(&shown->failure);
	return is_private;
}

/* The results are made to be published, and all failures of a test share its program. */
static void withhold(struct test_result *result, const struct trial *trial, bool is_saved)
{
	text_truncate(&result->details, 0);
	for_each(shown, &trial->failures) {
		symptom_describe(&shown->failure.symptom, &result->details);
		text_add(&result->details, "\n");
	}
	text_add(&result->details, "Private: " PRIVATE_REASON ".%s\n",
		 is_saved ? "" : " --out DIR saves the evidence.");
}

static bool has_private_test(const struct tests *tests)
{
	for_each(test, tests)
		if (test->private_title)
			return true;
	return false;
}

/* Under the test's number too, since tests of different folders may share a name. */
static void save_failures(struct runner *runner, const struct trial *trial,
			  const struct trial *baseline, size_t index, bool is_private,
			  struct test_result *result)
{
	for_each(shown, &trial->failures) {
		if (shown->failure.symptom.bug != NONE && result->grade != GRADE_FAIL)
			continue;

		AUTO_FREE char *name = symptom_name(&shown->failure.symptom);
		AUTO_FREE char *wanted = format("%s/%s%zu-%s", runner->regression->options->out,
						is_private ? "private-" : "", index + 1, name);
		AUTO_FREE char *folder = path_unused(wanted, "");
		struct failure failure = failure_copy(&shown->failure);
		AUTO(finding) finding = finding_new(&failure);
		json_auto_t *more = json_object();
		struct text told = { 0 };
		struct error error;

		/* Its guest may have run that test too. */
		if (!is_private && has_private_test(&runner->regression->tests))
			log_free(&finding.original.history);
		finding.best.recording.program.is_untuned =
			finding.original.recording.program.is_untuned = target_is_untuned(
				runner->target, finding.best.recording.program.is_untuned);
		text_add(&finding.origin, "the regression test %s", trial->test->name);
		if (baseline)
			trial_tell_of(baseline, &shown->failure.symptom, &told);
		json_put_at(more, "details.baseline", field_text(&told));
		if (finding_save(&finding, runner->target, more, folder, &error))
			text_add(&result->details, "saved in %s\n", folder);
		else
			text_add(&result->details, "not saved: %s\n", error.message);
	}
}

static bool needs_counters(const struct test *test)
{
	return program_needs(test_program(test)) & BIT(FEATURE_COUNTERS);
}

/* Most guests have no PMU, and would meet no requirement at all. */
bool regress_requires(const struct regression *regression, const struct test *test,
		      const struct features *features)
{
	if (test->oracle == NONE || !(regression->required & BIT(test->oracle)))
		return false;
	if (needs_counters(test) && !offers(features, FEATURE_COUNTERS))
		for_each(other, &regression->tests)
			if (other->oracle == test->oracle && !needs_counters(other))
				return false;
	return true;
}

static void enforce_requirement(struct test_result *result)
{
	AUTO(text) reason = result->summary;

	result->grade = GRADE_FAIL;
	result->has_verdict = true;
	result->summary = (struct text){ 0 };
	text_add(&result->summary, "required, but %s", text_string(&reason));
	closing_add(&result->closing, HEADING_NOT_CHECKED, result->name, result->summary.data);
}

/* A result without a name if the guests gave out first. */
static struct test_result run_test(struct runner *runner, size_t index, struct session *session,
				   struct session *baseline)
{
	const struct regression *regression = runner->regression;
	const struct test *test = &regression->tests.items[index];
	struct trial trial = { .test = test, .session = session };
	struct trial other = { .test = test, .session = baseline };
	struct test_result result = { 0 };
	uint64_t start = clock_now();

	trial_run(&trial, &regression->expected);

	/* What --host leaves out says nothing about its kernel. */
	bool compares =
		baseline && !trial.has_given_up && !(trial.skip.length && runner->target->is_host);
	if (compares) {
		trial_run(&other, &regression->expected);
		trials_compare(&trial, &other);
	}
	if (trial.has_given_up || other.has_given_up) {
		note_error(runner, trial.has_given_up ? &trial.error : &other.error);
	} else {
		result = trial_result(&trial, compares ? &other : NULL, &regression->expected);
		result.duration = clock_now() - start;
		if (result.grade == GRADE_SKIP &&
		    regress_requires(regression, test, session_features(session)))
			enforce_requirement(&result);

		bool is_private = trial_is_private(&trial) || trial_is_private(&other);
		if (is_private)
			withhold(&result, &trial, regression->options->out);
		if (regression->options->out)
			save_failures(runner, &trial, compares ? &other : NULL, index, is_private,
				      &result);
	}
	trial_free(&trial);
	trial_free(&other);
	return result;
}

static struct session *boot(struct runner *runner, const struct target *target,
			    struct text *description)
{
	struct error error;
	struct session *session = session_new(target, &error);

	if (!session) {
		note_error(runner, &error);
		return NULL;
	}
	session_set_folder(session, runner->regression->options->out);
	pthread_mutex_lock(&runner->lock);
	if (!description->length)
		kernel_describe(session_features(session), target, description);
	pthread_mutex_unlock(&runner->lock);
	return session;
}

static bool complete_profiles(struct runner *runner, struct session *session,
			      struct session *baseline, struct error *error)
{
	struct profiling how = { .known = &runner->regression->expected,
				 .is_baseline = true,
				 .is_compared = true };

	if (baseline && !kernel_profile_complete(baseline, how, error))
		return false;
	how.baseline = baseline ? session_features(baseline) : stored_features(&runner->stored);
	how.is_baseline = false;
	how.is_compared = how.baseline;
	if (!kernel_profile_complete(session, how, error))
		return false;
	runner->profile = *session_features(session);
	if (how.baseline)
		runner->baseline_profile = *how.baseline;
	return true;
}

static void take_profiles(struct runner *runner, struct session *session, struct session *baseline)
{
	struct error error;

	pthread_mutex_lock(&runner->profile_turn);
	if (runner->profile.release[0] || complete_profiles(runner, session, baseline, &error)) {
		*session_profile(session) = runner->profile;
		if (baseline)
			*session_profile(baseline) = runner->baseline_profile;
	} else {
		note_error(runner, &error);
	}
	pthread_mutex_unlock(&runner->profile_turn);
}

static void work(void *context, unsigned job)
{
	struct runner *runner = context;
	struct session *session = boot(runner, runner->target, &runner->suite.kernel);
	struct session *baseline = session && runner->baseline
					   ? boot(runner, runner->baseline, &runner->suite.baseline)
					   : NULL;

	(void)job;
	if (session && (baseline || !runner->baseline))
		take_profiles(runner, session, baseline);
	pthread_mutex_lock(&runner->lock);
	while (!runner->error.status && runner->next < runner->suite.planned) {
		size_t index = runner->next++;

		pthread_mutex_unlock(&runner->lock);

		struct test_result result = run_test(runner, index, session, baseline);
		pthread_mutex_lock(&runner->lock);
		runner->results[index] = result;
		print_results(runner);
	}
	pthread_mutex_unlock(&runner->lock);
	session_delete(session);
	session_delete(baseline);
}

static struct test_result *add_result(struct runner *runner, size_t index, const char *name,
				      enum grade grade)
{
	runner->results[index] = (struct test_result){ .name = name, .grade = grade };
	return &runner->results[index];
}

/* Whatever went wrong, a reader of the output alone must not take the run for a pass. */
static void conclude(struct runner *runner)
{
	const char *message = runner->error.message;
	struct suite *suite = &runner->suite;
	struct text out = { 0 };

	if (!runner->next) {
		struct test_result *result = add_result(runner, 0, "boot", GRADE_ERROR);

		suite->planned = 1;
		text_add(&result->summary, "%.*s", (int)strcspn(message, "\n"), message);
		text_add(&result->details, "%s\n", message);
	}
	for (size_t index = 0; index < suite->planned; index++)
		if (!runner->results[index].name)
			text_add(&add_result(runner, index,
					     runner->regression->tests.items[index].name,
					     GRADE_ERROR)
					  ->summary,
				 "not run: %.*s", (int)strcspn(message, "\n"), message);
	print_results(runner);
	if (!runner->has_begun)
		text_add(
			&add_result(runner, suite->planned++, "something-ran", GRADE_FAIL)->summary,
			"every test was skipped");
	print_results(runner);
	runner->regression->format->end(suite, &out);
	print(&out);
}

/* For a CI job's log, where the XML itself is not shown. */
static void print_digest(const struct suite *suite)
{
	AUTO(text) out = { 0 };

	for (const struct test_result *result = suite->results;
	     result < suite->results + suite->count; result++) {
		if (result->grade != GRADE_FAIL && result->grade != GRADE_XPASS)
			continue;
		text_add(&out, "%s ", result->grade == GRADE_FAIL ? "FAIL" : "XPASS");
		text_add_plain(&out, result->name);
		text_add(&out, ": ");
		text_add_plain(&out, result->summary.data);
		text_add(&out, "\n");
	}
	suite_add_totals(suite, &out);
	text_add(&out, "\n");
	suite_add_closing(suite, &out);
	fputs(out.data, stderr);
}

static bool find_targets(struct runner *runner)
{
	const struct options *options = runner->regression->options;

	if ((options->out && !folder_create(options->out, &runner->error)) ||
	    !(runner->target = target_new(&options->target, &runner->error)))
		return false;
	if (!baseline_find(options, runner->target, &runner->baseline, &runner->stored,
			   &runner->error))
		return false;
	if (runner->stored.summary) {
		text_add(&runner->suite.baseline, "the profile of ");
		text_add_plain(&runner->suite.baseline, runner->stored.features.release);
	}
	return true;
}

static unsigned job_count(const struct regression *regression)
{
	size_t tests = regression->tests.count;
	unsigned usual =
		MIN(MIN(core_count(), MOST_USUAL_JOBS), 1 + (unsigned)tests / TESTS_WORTH_A_BOOT);

	if (regression->options->target.is_host)
		return 1;
	return (unsigned)MIN(regression->options->jobs ?: usual, tests);
}

static enum exit_status status_of(const struct runner *runner)
{
	const struct suite *suite = &runner->suite;
	enum exit_status status =
		runner->error.status ? error_report(&runner->error) : STATUS_CLEAN;
	bool has_verdict = false;

	for (size_t index = 0; index < suite->count; index++)
		has_verdict |= suite->results[index].has_verdict;
	if (has_verdict)
		return suite_count(suite, GRADE_FAIL) ? STATUS_FINDING : status;
	if (status)
		return status;

	AUTO_FREE char *why = format("every test was skipped or did not finish; the first: %s",
				     text_string(&suite->results[0].summary));
	status = report_nothing_checked(why);
	return status;
}

enum exit_status regress_run(const struct regression *regression)
{
	size_t count = regression->tests.count;
	struct runner runner = { .regression = regression,
				 .profile_turn = PTHREAD_MUTEX_INITIALIZER,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .results = allocate((count + 1) * sizeof(*runner.results)) };

	runner.suite = (struct suite){ .planned = count,
				       .results = runner.results,
				       .profile = &runner.profile };
	interrupt_catch_broken_pipe();
	if (find_targets(&runner))
		run_in_parallel(job_count(regression), work, &runner);
	if (runner.next || runner.error.status != STATUS_BAD_INPUT) {
		conclude(&runner);
		if (!regression->format->add)
			print_digest(&runner.suite);
	}

	enum exit_status status = status_of(&runner);
	for (size_t index = 0; index <= count; index++)
		test_result_free(&runner.results[index]);
	free(runner.results);
	text_free(&runner.suite.kernel);
	text_free(&runner.suite.baseline);
	target_delete(runner.target);
	target_delete(runner.baseline);
	json_decref(runner.stored.summary);
	return status;
}
