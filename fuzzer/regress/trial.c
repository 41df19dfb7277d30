#include "fuzzer/regress/trial.h"

#include <string.h>

#include "base/clock.h"
#include "program/omission.h"
#include "replay/operand.h"

#define LEAST_OVERTIME (50 * MILLISECOND)

enum {
	USUAL_RUNS = 3,
	RUNS_FOR_KNOWN_BUG = 30,
	MOST_SILENT_RUNS = 30, /* in which a claim's premises do not hold, as on a busy host */
	MOST_MISHAPS = 3,
	MOST_CRASHES = 3,
	SHOWINGS_FOR_RATE = 3,
};

static bool is_same(const struct symptom *a, const struct symptom *b)
{
	return symptom_bug(a) == symptom_bug(b) &&
	       (symptom_bug(a) != NONE || keys_agree(a->key, b->key));
}

static bool is_own_bug(const struct test *test, const struct shown *shown)
{
	const struct symptom *symptom = &shown->failure.symptom;

	if (test->known != NONE)
		return symptom_bug(symptom) == test->known;
	if (test_returned_bug(test) != NONE)
		return symptom_bug(symptom) == test_returned_bug(test);
	if (test->key)
		return symptom->bug == NONE && keys_agree(test->key, symptom->key);
	return symptom->bug == NONE && shown->breaks_check;
}

const struct shown *trial_shown(const struct trial *trial, const struct symptom *symptom)
{
	for_each(shown, &trial->failures)
		if (symptom ? is_same(symptom, &shown->failure.symptom)
			    : is_own_bug(trial->test, shown))
			return shown;
	return NULL;
}

/* Takes the failure over. */
static void note(struct trial *trial, struct failure failure, bool breaks_check)
{
	struct shown *shown = NULL;

	/* By the whole key, as --known is, so that an expected failure stands in for no other. */
	for_each(earlier, &trial->failures)
		if (earlier->failure.symptom.bug == failure.symptom.bug &&
		    (failure.symptom.bug != NONE ||
		     strcmp(earlier->failure.symptom.key, failure.symptom.key) == 0))
			shown = earlier;
	if (!shown) {
		shown = vector_add(&trial->failures);
		failure_replace(&shown->failure, &failure);
	}
	shown->runs++;
	shown->breaks_check |= breaks_check;
	failure_free(&failure);
}

static void note_mishap(struct trial *trial, const char *what)
{
	trial->mishaps++;
	text_truncate(&trial->mishap, 0);
	text_add(&trial->mishap, "%s", what);
}

/*
 * The time limit is on the guest's clock, which goes on while the host starves it. So such runs
 * are not counted, until together they have had the time that one is allowed.
 */
static void note_overtime(struct trial *trial, const struct program *program, uint64_t usable)
{
	trial->overtime += MAX(usable, LEAST_OVERTIME);
	if (trial->overtime < program_time_limit(program)) {
		trial->starved_runs++;
		return;
	}
	trial->overtime = 0;
	note_mishap(trial, "the program ran past its time limit");
}

/* Several oracles can share a claim, and only one of them names the failure. */
static bool oracle_fails(int oracle, const struct recording *run)
{
	struct claims claims = claims_about(&run->features, &run->program, &run->trace, oracle);
	bool fails = false;

	for_each(claim, &claims)
		fails |= claim_evaluate(claim, &run->trace) == CLAIM_FAILS;
	free(claims.items);
	return fails;
}

/* Whether the test's oracle made a claim. */
static bool judge_trace(struct trial *trial, const struct program *program,
			const struct trace *trace)
{
	const struct features *features = session_features(trial->session);
	AUTO(verdict) verdict = judge(features, program, trace);
	int oracle = trial->test->oracle;
	bool tells = verdict.tally.claims[oracle == NONE ? oracle_named("call.result") : oracle];

	for_each(violation, &verdict.violations) {
		struct failure failure = failure_of_violation(features, program, trace, violation);

		if (violation->bug == NONE)
			failure.history = log_copy(session_history(trial->session));
		note(trial, failure,
		     oracle == NONE || violation->oracle == oracle ||
			     oracle_fails(oracle, &failure.recording));
	}
	if (verdict_spoils_guest(&verdict))
		session_retire_guest(trial->session);
	return tells;
}

/* False if the test's next program must not follow. */
static bool run_program(struct trial *trial, const struct program *program, bool *tells)
{
	session_suit(trial->session, program);

	struct guest *guest = session_guest(trial->session, &trial->error);
	trial->has_given_up = !guest;
	if (!guest)
		return false;

	uint64_t start = guest_usable_time(guest);
	unsigned boots = session_boots(trial->session);
	AUTO(run) run = session_run(trial->session, program, &trial->error);
	struct error error;
	bool goes_on = false;

	if (run.outcome == RUN_CRASHED) {
		struct failure crash = failure_of_crash(trial->session, program, &run);
		int oracle = trial->test->oracle;

		trial->crashes++;
		note(trial, crash, oracle == NONE || oracle == crash.symptom.oracle);
	} else if (run.outcome == RUN_OMITTED) {
		text_add(&trial->skip, "%s", trial->error.message);
	} else if (run.outcome == RUN_FAILED && session_guest(trial->session, &error)) {
		/* Another guest boots, so it was the program that ended the last. */
		note_mishap(trial, trial->error.message);
	} else if (run.outcome != RUN_TRACED) {
		trial->has_given_up = true;
	} else if (!program_is_encoded(program, session_features(trial->session), NULL, &error)) {
		text_add(&trial->skip, "%s", error.message);
	} else {
		bool is_same_guest =
			boots == session_boots(trial->session) && !run.trace.header.spoils_guest;
		uint64_t usable = is_same_guest ? guest_usable_time(guest) - start : 0;

		*tells = judge_trace(trial, program, &run.trace);
		goes_on = run.trace.header.ending == ENDING_COMPLETE;
		if (run.trace.header.ending >= ENDING_TIME_LIMIT)
			note_overtime(trial, program, usable);
		else if (!goes_on)
			note_mishap(trial, "one of the program's actors was lost");
	}
	return goes_on;
}

static void run_once(struct trial *trial)
{
	bool tells = false;

	trial->runs++;
	for_each(program, &trial->test->programs)
		if (!run_program(trial, program, &tells))
			return;
	trial->telling_runs += tells;
	trial->overtime = 0;
}

static bool lacks_features(struct trial *trial)
{
	const struct test *test = trial->test;
	uint64_t needs = test->oracle == NONE ? 0 : oracle_promise(test->oracle)->needs;

	for_each(program, &test->programs)
		needs |= program_needs(program);
	trial->lacks = needs & features_lacking(session_features(trial->session));
	for_each_bit(feature, trial->lacks)
		text_add(&trial->skip, "%s %s",
			 trial->skip.length ? "," : "this kernel does not offer",
			 feature_specs[feature].name);
	return trial->skip.length;
}

bool trial_is_stuck(const struct trial *trial)
{
	return trial->mishaps >= MOST_MISHAPS && trial->mishaps > trial->telling_runs;
}

bool trial_has_crashed_out(const struct trial *trial)
{
	return trial->crashes >= MOST_CRASHES;
}

static bool can_go_on(struct trial *trial)
{
	return !trial->has_given_up && !trial->skip.length && !lacks_features(trial) &&
	       !trial_is_stuck(trial) && !trial_has_crashed_out(trial) &&
	       trial->runs - trial->starved_runs < MOST_SILENT_RUNS * (trial->telling_runs + 1);
}

/* Some bugs hang on what the guest has run before. */
static void run_again(struct trial *trial, bool has_missed)
{
	static const unsigned fresh_after[] = { USUAL_RUNS, RUNS_FOR_KNOWN_BUG / 3,
						2 * RUNS_FOR_KNOWN_BUG / 3 };

	if (has_missed && trial->fresh_starts < ARRAY_SIZE(fresh_after) &&
	    trial->telling_runs >= fresh_after[trial->fresh_starts]) {
		session_retire_guest(trial->session);
		trial->fresh_starts++;
	}
	run_once(trial);
}

static bool has_surprise(const struct trial *trial, const struct expected *expected)
{
	for_each(shown, &trial->failures)
		if (shown->failure.symptom.bug == NONE &&
		    !expected_has(expected, &shown->failure.symptom))
			return true;
	return false;
}

void trial_run(struct trial *trial, const struct expected *expected)
{
	const struct test *test = trial->test;
	bool is_about_bug = test->known != NONE || test_returned_bug(test) != NONE;
	bool is_due = is_about_bug && !test->is_erratic;
	unsigned most = MAX(runs_to_see(test->rate, RISK_OF_MISSING),
			    is_about_bug ? RUNS_FOR_KNOWN_BUG : USUAL_RUNS);

	trial->baseline_has_its_bug =
		test->known != NONE &&
		features_say(session_features(trial->session), known_bugs[test->known]->name,
			     EVIDENCE_IN_BASELINE);
	while (can_go_on(trial) && !has_surprise(trial, expected)) {
		const struct shown *own = trial_shown(trial, NULL);

		if (own ? own->failure.symptom.is_crash || trial->telling_runs >= USUAL_RUNS
			: trial->telling_runs >= most)
			break;
		run_again(trial, is_due && !own);
	}
	/* What broke one test must not break the next. */
	if (has_surprise(trial, expected) || trial_is_stuck(trial))
		session_retire_guest(trial->session);
}

const struct shown *trial_attempt_for(struct trial *trial, const struct symptom *symptom,
				      unsigned runs)
{
	while (!trial_shown(trial, symptom) && trial->telling_runs < runs && can_go_on(trial))
		run_again(trial, true);
	return trial_shown(trial, symptom);
}

struct rate trial_measure(struct trial *trial, size_t index)
{
	/* A hang takes too long to be seen again. */
	unsigned enough =
		trial->failures.items[index].failure.symptom.is_hang ? 1 : SHOWINGS_FOR_RATE;

	while (trial->failures.items[index].runs < enough && trial->runs < RUNS_FOR_UNKNOWN_RATE &&
	       can_go_on(trial))
		run_once(trial);
	return (struct rate){ trial->failures.items[index].runs,
			      trial->runs - trial->starved_runs };
}

void trial_free(struct trial *trial)
{
	for_each(shown, &trial->failures)
		failure_free(&shown->failure);
	free(trial->failures.items);
	text_free(&trial->mishap);
	text_free(&trial->skip);
}
