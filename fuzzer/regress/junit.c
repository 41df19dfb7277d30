/* JUnit XML, which has no expected failure: as with pytest, that is a skip of type "xfail". */
#include <string.h>

#include "base/clock.h"
#include "fuzzer/regress/format.h"

/* XML cannot hold most control characters at all, and a console need not be UTF-8. */
static void add_escaped(const char *words, size_t length, struct text *out)
{
	for (const char *at = words; at < words + length; at++) {
		if (*at && strchr("<>&\"", *at))
			text_add(out, "&#%d;", *at);
		else
			text_add(out, "%c",
				 (*at >= ' ' && *at <= '~') || *at == '\n' || *at == '\t' ? *at
											  : '.');
	}
}

static void add_attribute(const char *name, const char *value, struct text *out)
{
	text_add(out, " %s=\"", name);
	add_escaped(value, strlen(value), out);
	text_add(out, "\"");
}

static void add_property(const char *name, const struct text *value, struct text *out)
{
	text_add(out, "      <property name=\"%s\"", name);
	add_attribute("value", text_string(value), out);
	text_add(out, "/>\n");
}

static void add_case(const struct test_result *result, struct text *out)
{
	static const struct {
		const char *element, *type;
	} forms[GRADES] = {
		[GRADE_PASS] = { NULL, "" },	      [GRADE_XPASS] = { NULL, "XPASS " },
		[GRADE_SKIP] = { "skipped", "skip" }, [GRADE_XFAIL] = { "skipped", "xfail" },
		[GRADE_FAIL] = { "failure", "fail" }, [GRADE_ERROR] = { "error", "error" },
	};
	const char *element = forms[result->grade].element, *type = forms[result->grade].type;
	const char *slash = strrchr(result->name, '/');
	AUTO(text) words = { 0 };

	text_add(out, "    <testcase classname=\"perfidy%s", slash ? "." : "");
	add_escaped(result->name, slash ? (size_t)(slash - result->name) : 0, out);
	text_add(out, "\"");
	add_attribute("name", slash ? slash + 1 : result->name, out);
	text_add(out, " time=\"%.3f\">", (double)result->duration / SECOND);
	if (!element && result->summary.length)
		text_add(&words, "%s%s\n", type, result->summary.data);
	text_add(&words, "%s", text_string(&result->details));
	if (element || words.length) {
		text_add(out, "\n      <%s", element ?: "system-out");
		if (element) {
			add_attribute("type", type, out);
			add_attribute("message", text_string(&result->summary), out);
		}
		text_add(out, ">");
		add_escaped(text_string(&words), words.length, out);
		text_add(out, "</%s>\n    ", element ?: "system-out");
	}
	text_add(out, "</testcase>\n");
}

void junit_print(const struct suite *suite, struct text *out)
{
	AUTO(text) counts = { 0 };
	uint64_t duration = 0;

	for_each(result, suite)
		duration += result->duration;
	text_add(&counts, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
		 suite->count, suite_count(suite, GRADE_FAIL), suite_count(suite, GRADE_ERROR),
		 (double)duration / SECOND);
	text_add(out,
		 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
		 "  <testsuite name=\"perfidy\" %s skipped=\"%zu\">\n    <properties>\n",
		 counts.data, counts.data,
		 suite_count(suite, GRADE_SKIP) + suite_count(suite, GRADE_XFAIL));
	add_property("kernel", &suite->kernel, out);
	if (suite->baseline.length)
		add_property("baseline", &suite->baseline, out);
	text_add(out, "    </properties>\n");
	for_each(result, suite)
		add_case(result, out);
	text_add(out, "  </testsuite>\n</testsuites>\n");
}
