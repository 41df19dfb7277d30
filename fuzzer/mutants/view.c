#include "fuzzer/mutants/view.h"

#include <inttypes.h>
#include <string.h>

#include "base/prose.h"

enum fate {
	KILLED,
	SURVIVED,
	NOT_REACHED,
	UNTRIED,
	FATES,
};

static const char *const fate_words[FATES] = { "killed", "survived", "not reached", "untried" };

static enum fate fate_of(const json_t *result)
{
	if (!result)
		return UNTRIED;
	if (json_is_object(json_at(result, "killer")))
		return KILLED;
	return json_count_at(result, "reached") ? SURVIVED : NOT_REACHED;
}

static void print_mutant(const json_t *mutant, const json_t *result, struct text *out)
{
	enum fate fate = fate_of(result);
	uint64_t programs = json_count_at(result, "programs");

	text_add(out, "  %s %s:%" PRIu64 " %s %.100s\n      %s", json_string_at(mutant, "name"),
		 json_string_at(mutant, "file"), json_count_at(mutant, "line"),
		 json_string_at(mutant, "rule"), json_string_at(mutant, "change"),
		 fate_words[fate]);
	if (fate == KILLED)
		text_add(out, " by %s after", json_string_at(result, "killer.oracle"));
	if (fate == KILLED || fate == SURVIVED)
		text_add(out, " %" PRIu64 " program%s; reached %" PRIu64 " time%s", programs,
			 plural(programs), json_count_at(result, "reached"),
			 plural(json_count_at(result, "reached")));
	text_add(out, "\n");
}

static void print_counts(const char *name, const size_t counts[FATES], struct text *out)
{
	text_add(out, "%s:", name);
	for (enum fate fate = 0; fate < FATES; fate++)
		if (fate != UNTRIED || counts[fate])
			text_add(out, "%s %zu %s", fate ? "," : "", counts[fate], fate_words[fate]);
	text_add(out, "\n");
}

void mutants_print(const json_t *chosen, const json_t *results, struct text *out)
{
	size_t all[FATES] = { 0 }, own[FATES] = { 0 };
	AUTO(text) text = { 0 }, lines = { 0 };

	for_each_item(mutant, chosen) {
		const json_t *result = json_object_get(results, json_string_at(mutant, "name"));
		const char *function = json_string_at(mutant, "function");

		all[fate_of(result)]++;
		own[fate_of(result)]++;
		if (result)
			print_mutant(mutant, result, &lines);
		if (json_says(json_array_get(chosen, mutant_index + 1), "function", function))
			continue;
		if (lines.length) {
			print_counts(function, own, &text);
			text_add(&text, "%s", lines.data);
		}
		text_truncate(&lines, 0);
		memset(own, 0, sizeof(own));
	}
	print_counts("\nall", all, &text);
	prose_add_visible(out, text.data, text.length, UNICODE_LINES);
}
