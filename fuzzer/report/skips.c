/* What a campaign did not check, and why. */
#include <string.h>

#include "fuzzer/report/report.h"
#include "fuzzer/store/counters.h"
#include "oracles/verdict.h"

static void note_features(struct notes *notes, const json_t *skipped, const char *whose)
{
	for_each_item(skip, skipped) {
		const char *place = json_string_at(skip, "lacking_in");
		const char *feature = json_string_at(skip, "feature");
		const char *effect = json_string_at(skip, "effect");

		if (strcmp(place, "host") == 0)
			note_add(notes, "feature", "--host leaves out %s: %s", feature, effect);
		else
			note_add(notes, "feature", "the %s%s lacks %s: %s", whose, place, feature,
				 effect);
	}
}

/* Those that need the same features are named together. */
static void note_idle_oracles(struct notes *notes, const json_t *claims)
{
	uint64_t named = 0;

	for (int first = 0; first < oracle_count(); first++) {
		uint64_t needs = oracle_promise(first)->needs;
		AUTO(text) names = { 0 };

		for (int oracle = first; needs && oracle < oracle_count(); oracle++) {
			const struct promise *promise = oracle_promise(oracle);

			if (named & BIT(oracle) || promise->needs != needs ||
			    json_object_get(claims, promise->name))
				continue;
			named |= BIT(oracle);
			text_add(&names, "%s%s", names.length ? ", " : "", promise->name);
		}
		if (!names.length)
			continue;

		struct text *words =
			note_add(notes, "oracles", "%s: not run, for want of", names.data);
		for_each_bit(feature, needs)
			text_add(words, "%s %s", feature == next_bit(needs, 0) ? "" : " or",
				 feature_specs[feature].name);
	}
}

static void note_silent_oracles(struct notes *notes, const json_t *claims)
{
	AUTO_FREE struct ranking ranking = report_ranking(claims);
	AUTO(text) names = { 0 };

	for_each(oracle, &ranking)
		if (!oracle->count)
			text_add(&names, "%s%s", names.data ? ", " : "", oracle->name);
	if (names.data)
		note_add(notes, "oracles", "%s: no program gave them anything to check",
			 names.data);
}

static void note_counts(struct notes *notes, const json_t *summary)
{
	AUTO_FREE struct ranking explained = report_ranking(json_at(summary, "diff.explained"));

	for_each_in_array(counter, counters)
		if (counter->skipped && json_count_at(summary, counter->path))
			note_add(notes, counter->skipped, "%s %s",
				 spell_count(json_count_at(summary, counter->path)).text,
				 counter->words);
	for_each(feature, &explained)
		note_add(notes, "differences", "%s explained by %s, which only one kernel has",
			 spell_count(feature->count).text, feature->name);
}

struct notes report_skips(const struct results *results)
{
	const json_t *summary = results->summary, *claims = json_at(summary, "claims");
	struct notes notes = { 0 };

	if (*json_string_at(summary, "only"))
		note_add(&notes, "areas", "all but %s, because of --only",
			 json_string_at(summary, "only"));
	if (!*json_string_at(summary, "kernel"))
		return notes;
	note_features(&notes, json_at(summary, "skipped"), "");
	if (!json_equal(json_at(summary, "skipped"), json_at(summary, "diff.skipped")))
		note_features(&notes, json_at(summary, "diff.skipped"), "other ");
	if (json_total(claims) && !json_is_object(json_at(summary, "diff"))) {
		note_idle_oracles(&notes, claims);
		note_silent_oracles(&notes, claims);
	}
	note_counts(&notes, summary);
	return notes;
}
