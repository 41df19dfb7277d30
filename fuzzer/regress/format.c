#include "fuzzer/regress/format.h"

size_t suite_count(const struct suite *suite, enum grade grade)
{
	size_t count = 0;

	for_each(result, suite)
		count += result->grade == grade;
	return count;
}

void suite_sum_up(const struct suite *suite, struct text *out)
{
	AUTO(closing) closing = { 0 };
	size_t unchecked = suite_count(suite, GRADE_SKIP) + suite_count(suite, GRADE_ERROR);
	AUTO_FREE char *tests = format("%zu of the tests", unchecked);

	text_add(out, "Totals: pass:%zu fail:%zu xfail:%zu xpass:%zu skip:%zu error:%zu\n",
		 suite_count(suite, GRADE_PASS), suite_count(suite, GRADE_FAIL),
		 suite_count(suite, GRADE_XFAIL), suite_count(suite, GRADE_XPASS),
		 suite_count(suite, GRADE_SKIP), suite_count(suite, GRADE_ERROR));
	for_each(result, suite)
		closing_merge(&closing, &result->closing);
	if (unchecked)
		closing_add(&closing, HEADING_NOT_CHECKED, tests, "skipped, or not run");
	if (suite->profile)
		closing_add_profile(&closing, suite->profile);
	closing_print(&closing, out);
}

void suite_digest(const struct suite *suite, struct text *out)
{
	for_each(result, suite) {
		if (result->grade != GRADE_FAIL && result->grade != GRADE_XPASS)
			continue;
		text_add(out, "%s ", result->grade == GRADE_FAIL ? "FAIL" : "XPASS");
		text_add_plain(out, result->name);
		text_add(out, ": ");
		text_add_plain(out, result->summary.data);
		text_add(out, "\n");
	}
	suite_sum_up(suite, out);
}
