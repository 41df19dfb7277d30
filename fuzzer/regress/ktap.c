/* The kernel's test format: Documentation/dev-tools/ktap.rst. */
#include <string.h>

#include "fuzzer/regress/format.h"

/* KUnit's parser stops reading at any of these, wherever in a line they stand. */
static bool ends_a_log(const char *at)
{
	return starts_with(at, "List of all partitions:") ||
	       starts_with(at, "reboot: System halted") ||
	       starts_with(at, "Kernel panic - not syncing: VFS:");
}

/* `hashes` stands in for "#", which in a result line begins a directive. */
static void add_words(const char *words, size_t length, char hashes, struct text *out)
{
	bool widens = false;

	for (const char *at = words; at < words + length; at++) {
		widens |= ends_a_log(at);
		if (*at == '#' || *at == '\t' || *at == '\n')
			text_add(out, "%c", *at == '#' ? hashes : ' ');
		else
			text_add(out, "%c", *at >= ' ' && *at <= '~' && *at != '\\' ? *at : '.');
		if (widens && *at == ' ')
			text_add(out, " ");
		widens &= *at != ' ';
	}
}

/* After a bare "# ", a line could pass for the heading of a subtest. */
static void add_diagnostics(const char *label, const struct text *lines, struct text *out)
{
	for (const char *at = text_string(lines); *at; at += *at == '\n') {
		size_t length = strcspn(at, "\n");

		text_add(out, "# %s", label);
		add_words(at, length, '#', out);
		text_add(out, "\n");
		at += length;
	}
}

void ktap_begin(const struct suite *suite, struct text *out)
{
	text_add(out, "KTAP version 1\n1..%zu\n", suite->planned);
	add_diagnostics("kernel: ", &suite->kernel, out);
	add_diagnostics("baseline: ", &suite->baseline, out);
}

void ktap_add(const struct suite *suite, size_t index, struct text *out)
{
	/* KTAP has no directive for an unexpected pass, so that is diagnostic data. */
	static const char *const directives[GRADES] = {
		[GRADE_PASS] = "",
		[GRADE_SKIP] = "SKIP ",
		[GRADE_XPASS] = "unexpected pass: ",
		[GRADE_XFAIL] = "XFAIL ",
		[GRADE_FAIL] = "",
		[GRADE_ERROR] = "ERROR ",
	};
	const struct test_result *result = &suite->items[index];

	add_diagnostics("| ", &result->details, out);
	text_add(out, "%s %zu ", result->grade >= GRADE_FAIL ? "not ok" : "ok", index + 1);
	add_words(result->name, strlen(result->name), '_', out);
	if (result->summary.length) {
		text_add(out, " # %s", directives[result->grade]);
		add_words(result->summary.data, result->summary.length, '_', out);
	}
	text_add(out, "\n");
}

void ktap_end(const struct suite *suite, struct text *out)
{
	AUTO(text) lines = { 0 };

	suite_sum_up(suite, &lines);
	add_diagnostics("", &lines, out);
}
