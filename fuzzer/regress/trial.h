/* The runs of one test on one kernel, and what they showed. */
#pragma once

#include "fuzzer/regress/test.h"
#include "replay/finding/expected.h"

struct shown {
	struct failure failure; /* the first */
	unsigned runs;
	bool breaks_check; /* the test's own oracle is among those that fail */
};

/* It starts as all zeroes but for the first two. */
struct trial {
	const struct test *test;
	struct session *session;

	VECTOR(struct shown) failures; /* each distinct one, known or not */
	unsigned runs, telling_runs;   /* in the latter the test's oracle made a claim */
	unsigned crashes, mishaps, fresh_starts;
	unsigned starved_runs;	   /* cut short by the host's load */
	uint64_t overtime;	   /* what the guest could use in the latest of those */
	struct text mishap;	   /* why a run did not reach its end */
	uint64_t lacks;		   /* bits of enum feature */
	struct text skip;	   /* why it cannot run here */
	bool baseline_has_its_bug; /* by the profile */
	bool has_given_up;	   /* interrupted, or no guest can be had: see the error */
	struct error error;
};

/* As often as a verdict takes. A failure that nobody expects ends it at once. */
void trial_run(struct trial *trial, const struct expected *expected);
/* Goes on until the symptom shows, or that many runs have told. NULL is the test's own bug. */
const struct shown *trial_attempt_for(struct trial *trial, const struct symptom *symptom,
				      unsigned runs);
/* Goes on until it is known roughly how often the failure at that index shows. */
struct rate trial_measure(struct trial *trial, size_t index);
void trial_free(struct trial *trial);

/* Good until the next run; NULL if it has not shown. A NULL symptom is the test's own bug. */
const struct shown *trial_shown(const struct trial *trial, const struct symptom *symptom);
/* Time and again the program did not reach its end. */
bool trial_is_stuck(const struct trial *trial);
/* It has cost so many guests that it is not run again. */
bool trial_has_crashed_out(const struct trial *trial);
