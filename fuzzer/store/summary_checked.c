#include "fuzzer/store/summary_checked.h"

#include <inttypes.h>

#include "generators/areas.h"

/* A crash that came is a check too; that none came is one only if --only asks for it. */
static bool has_wanted_claims(const json_t *summary)
{
	struct areas areas;
	struct error ignored;
	const char *oracle;
	json_t *count;

	if (!areas_parse(&areas, json_string_at(summary, "only"), &ignored))
		areas = (struct areas){ 0 };
	json_object_foreach(json_at(summary, "claims"), oracle, count) {
		if (json_count(count) &&
		    (areas.topics ? areas_want(&areas, oracle) : !starts_with(oracle, "kernel.")))
			return true;
	}
	return json_array_size(json_at(summary, "findings")) ||
	       (!areas.topics && json_total(json_at(summary, "known")));
}

static bool has_comparisons(const json_t *summary)
{
	return json_total(json_at(summary, "diff.compared")) ||
	       json_count_at(summary, "diff.shared_crashes") ||
	       json_array_size(json_at(summary, "findings"));
}

static void explain(const json_t *summary, bool has_ended, struct text *why)
{
	uint64_t unfinished = json_total(json_at(summary, "unfinished"));
	uint64_t skipped = json_count_at(summary, "omitted_programs");
	const char *only = json_string_at(summary, "only"), *feature;
	json_t *count;

	if (!has_ended && json_count_at(summary, "former_programs"))
		text_add(why, "no program has run to its end since --new-kernel; "
			      "--time and --programs count the former kernel's too");
	else if (!has_ended)
		text_add(why, "no program ran%s", unfinished ? " to its end" : "");
	else if (json_is_object(json_at(summary, "diff")))
		text_add(why, "no number could be compared");
	else
		text_add(why, "no claim was made%s%s", *only ? " for --only " : "", only);
	if (unfinished || skipped)
		text_add(why, "; unfinished: %" PRIu64 ", skipped: %" PRIu64, unfinished, skipped);
	json_object_foreach(json_at(summary, "diff.explained"), feature, count)
		text_add(why, "; the kernels differ in %s", feature);
}

bool summary_has_checked(const json_t *summary, struct text *why)
{
	bool has_ended = json_count_at(summary, "programs") >
			 json_count_at(summary, "former_programs") +
				 json_count_at(summary, "unfinished.time_limit") +
				 json_count_at(summary, "unfinished.abandoned");

	if (has_ended && (json_is_object(json_at(summary, "diff")) ? has_comparisons(summary)
								   : has_wanted_claims(summary)))
		return true;
	if (why)
		explain(summary, has_ended, why);
	return false;
}

size_t summary_count_labelled(const json_t *summary, const char *label)
{
	return json_count_saying(json_at(summary, "findings"), "label", label);
}
