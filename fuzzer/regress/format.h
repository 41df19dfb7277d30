/* Results as KTAP and as JUnit XML. */
#pragma once

#include "fuzzer/regress/verdict.h"

struct suite {
	struct text kernel, baseline; /* each in a line; empty if there is none */
	size_t planned;
	struct test_result *items;	/* a name marks those that are in */
	size_t count;			/* printed so far */
	const struct features *profile; /* the kernel's, or NULL */
};

size_t suite_count(const struct suite *suite, enum grade grade);
/* The totals in kselftest's words, and the closing list. */
void suite_sum_up(const struct suite *suite, struct text *out);
/* What went otherwise than expected, and the above: for a CI job's log, which shows no XML. */
void suite_digest(const struct suite *suite, struct text *out);

void ktap_begin(const struct suite *suite, struct text *out);
void ktap_add(const struct suite *suite, size_t index, struct text *out);
void ktap_end(const struct suite *suite, struct text *out);
void junit_print(const struct suite *suite, struct text *out);
