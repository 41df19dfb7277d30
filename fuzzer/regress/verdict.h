/* What a test's trials come to. */
#pragma once

#include "fuzzer/profile/closing.h"
#include "fuzzer/regress/trial.h"

/* Of several things that a test shows, the last in this order gives its grade. */
enum grade {
	GRADE_PASS,
	GRADE_SKIP,
	GRADE_XPASS, /* a failure that was expected does not show */
	GRADE_XFAIL,
	GRADE_FAIL,
	GRADE_ERROR, /* it was not run */
	GRADES
};

struct test_result {
	const char *name;
	enum grade grade;
	bool has_verdict;	/* checked to its end, or failed a check, here or on the baseline */
	struct text summary;	/* the same from run to run; may be empty for a pass */
	struct text details;	/* lines, which may hold any bytes */
	struct closing closing; /* its part of the list at the end */
	uint64_t duration;
};

/* Runs each trial on, where the other has shown something that it has not. */
void trials_compare(struct trial *trial, struct trial *baseline);

/* Runs nothing. `baseline` may be NULL. */
struct test_result trial_result(const struct trial *trial, const struct trial *baseline,
				const struct expected *expected);
void test_result_free(struct test_result *result);

/* In a line: the known bug, or else the oracle and its complaint. */
void symptom_describe(const struct symptom *symptom, struct text *out);
/* Why no run has told. */
const char *trial_explain_silence(const struct trial *trial);
/* What a baseline did about it, as a sentence with no subject. */
void trial_tell_of(const struct trial *trial, const struct symptom *symptom, struct text *out);
