#include "fuzzer/regress/format.h"

size_t suite_count(const struct suite *suite, enum grade grade)
{
	size_t count = 0;

	for (size_t index = 0; index < suite->count; index++)
		count += suite->results[index].grade == grade;
	return count;
}

void suite_add_totals(const struct suite *suite, struct text *out)
{
	text_add(out, "Totals: pass:%zu fail:%zu xfail:%zu xpass:%zu skip:%zu error:%zu",
		 suite_count(suite, GRADE_PASS), suite_count(suite, GRADE_FAIL),
		 suite_count(suite, GRADE_XFAIL), suite_count(suite, GRADE_XPASS),
		 suite_count(suite, GRADE_SKIP), suite_count(suite, GRADE_ERROR));
}

void suite_add_closing(const struct suite *suite, struct text *out)
{
	AUTO(closing) closing = { 0 };
	size_t unchecked = suite_count(suite, GRADE_SKIP) + suite_count(suite, GRADE_ERROR);
	AUTO_FREE char *tests = format("%zu of the tests", unchecked);

	for (size_t index = 0; index < suite->count; index++)
		closing_merge(&closing, &suite->results[index].closing);
	if (unchecked)
		closing_add(&closing, HEADING_NOT_CHECKED, tests, "skipped, or not run");
	if (suite->profile)
		closing_add_profile(&closing, suite->profile);
	closing_print(&closing, out);
}
