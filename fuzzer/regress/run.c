/* Runs the tests on several guests at once, and prints their results in order. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/guard.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "fuzzer/profile/profile.h"
#include "fuzzer/profile/stored.h"
#include "fuzzer/regress/evidence.h"
#include "replay/finding/kernel.h"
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
	struct suite suite;   /* with room for one more result */
	size_t next, failures;
	bool has_begun;
	struct error error; /* the first; its status is 0 if there was none */
};

static void print(const struct text *text, FILE *stream)
{
	fputs(text_string(text), stream);
	fflush(stream);
}

/* The plan comes first, and is not known until some test has run: see conclude(). */
static void print_results(struct runner *runner)
{
	struct suite *suite = &runner->suite;
	AUTO(text) ktap = { 0 };

	for (size_t index = 0; index < suite->planned && !runner->has_begun; index++) {
		runner->has_begun =
			suite->items[index].name && suite->items[index].grade != GRADE_SKIP;
		if (runner->has_begun)
			ktap_begin(suite, &ktap);
	}
	while (runner->has_begun && suite->count < suite->planned &&
	       suite->items[suite->count].name)
		ktap_add(suite, suite->count++, &ktap);
	if (!runner->regression->is_junit && !runner->regression->take)
		print(&ktap, stdout);
}

static void note_error(struct runner *runner, const struct error *error)
{
	guard(&runner->lock);
	if (!runner->error.status)
		runner->error = *error;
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
	AUTO(trial) trial = { .test = test, .session = session };
	AUTO(trial) other = { .test = test, .session = baseline };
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
		return (struct test_result){ 0 };
	}

	struct test_result result =
		trial_result(&trial, compares ? &other : NULL, &regression->expected);
	result.duration = clock_now() - start;
	if (result.grade == GRADE_SKIP &&
	    regress_requires(regression, test, session_features(session)))
		enforce_requirement(&result);
	evidence_handle(regression, &trial, compares ? &other : NULL, &result);
	return result;
}

static struct session *boot(struct runner *runner, const struct target *target,
			    struct text *description, struct error *error)
{
	struct session *session = session_new(target, error);

	if (!session)
		return NULL;
	session_set_folder(session, runner->regression->options->out);
	guard(&runner->lock);
	if (!description->length)
		kernel_describe(session_features(session), target, description);
	return session;
}

static bool take_profiles(struct runner *runner, struct session *session, struct session *baseline,
			  struct error *error)
{
	struct profiling how = { .known = &runner->regression->expected,
				 .is_baseline = true,
				 .is_compared = true };

	guard(&runner->profile_turn);
	if (runner->profile.release[0]) {
		*session_profile(session) = runner->profile;
		if (baseline)
			*session_profile(baseline) = runner->baseline_profile;
		return true;
	}
	if (baseline && !kernel_profile_complete(baseline, how, error))
		return false;
	how.baseline = baseline ? session_features(baseline) : stored_features(&runner->stored);
	how.is_baseline = false;
	how.only_recalls = runner->regression->take;
	how.is_compared = how.baseline;
	if (!kernel_profile_complete(session, how, error))
		return false;
	runner->profile = *session_features(session);
	if (how.baseline)
		runner->baseline_profile = *how.baseline;
	return true;
}

static void work(void *context, unsigned job)
{
	struct runner *runner = context;
	struct error error;
	struct session *session = boot(runner, runner->target, &runner->suite.kernel, &error);
	struct session *baseline = NULL;

	(void)job;
	if (session && runner->baseline)
		baseline = boot(runner, runner->baseline, &runner->suite.baseline, &error);
	if (!session || (runner->baseline && !baseline) ||
	    !take_profiles(runner, session, baseline, &error))
		note_error(runner, &error);
	pthread_mutex_lock(&runner->lock);
	while (!runner->error.status && runner->next < runner->suite.planned &&
	       runner->failures < (runner->regression->enough_failures ?: SIZE_MAX)) {
		size_t index = runner->next++;

		pthread_mutex_unlock(&runner->lock);

		struct test_result result = run_test(runner, index, session, baseline);
		pthread_mutex_lock(&runner->lock);
		runner->suite.items[index] = result;
		runner->failures += result.grade == GRADE_FAIL;
		print_results(runner);
	}
	pthread_mutex_unlock(&runner->lock);
	session_delete(session);
	session_delete(baseline);
}

/* Whatever went wrong, a reader of the output alone must not take the run for a pass. */
static void conclude(struct runner *runner)
{
	const char *message = runner->error.message;
	struct suite *suite = &runner->suite;
	AUTO(text) out = { 0 }, digest = { 0 };

	if (!runner->next) {
		suite->planned = 1;
		text_add(&suite->items[0].details, "%s\n", message);
	}
	for (size_t index = 0; index < suite->planned; index++) {
		struct test_result *result = &suite->items[index];

		if (result->name)
			continue;
		result->name = runner->next ? runner->regression->tests.items[index].name : "boot";
		result->grade = GRADE_ERROR;
		text_add(&result->summary, "%s%.*s", runner->next ? "not run: " : "",
			 (int)strcspn(message, "\n"), message);
	}
	print_results(runner);
	if (!runner->has_begun) {
		struct test_result *result = &suite->items[suite->planned++];

		*result = (struct test_result){ .name = "something-ran", .grade = GRADE_FAIL };
		text_add(&result->summary, "every test was skipped");
		print_results(runner);
	}
	if (runner->regression->take) {
		runner->regression->take(runner->regression->context, suite);
	} else if (runner->regression->is_junit) {
		junit_print(suite, &out);
		suite_digest(suite, &digest);
	} else {
		ktap_end(suite, &out);
	}
	print(&out, stdout);
	print(&digest, stderr);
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

	for_each(result, suite)
		has_verdict |= result->has_verdict;
	if (has_verdict)
		return suite_count(suite, GRADE_FAIL) ? STATUS_FINDING : status;
	if (status)
		return status;

	AUTO_FREE char *why = format("every test was skipped or did not finish; the first: %s",
				     text_string(&suite->items[0].summary));
	return report_nothing_checked(why);
}

enum exit_status regress_run(const struct regression *regression)
{
	size_t count = regression->tests.count;
	struct runner runner = { .regression = regression,
				 .profile_turn = PTHREAD_MUTEX_INITIALIZER,
				 .lock = PTHREAD_MUTEX_INITIALIZER };

	runner.suite = (struct suite){ .planned = count,
				       .items = allocate((count + 1) * sizeof(struct test_result)),
				       .profile = &runner.profile };
	interrupt_catch_broken_pipe();
	if (find_targets(&runner))
		run_in_parallel(job_count(regression), work, &runner);
	if (runner.next || runner.error.status != STATUS_BAD_INPUT)
		conclude(&runner);

	enum exit_status status = status_of(&runner);
	for (size_t index = 0; index <= count; index++)
		test_result_free(&runner.suite.items[index]);
	free(runner.suite.items);
	text_free(&runner.suite.kernel);
	text_free(&runner.suite.baseline);
	target_delete(runner.target);
	target_delete(runner.baseline);
	json_decref(runner.stored.summary);
	return status;
}
