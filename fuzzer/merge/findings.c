/* One folder for each distinct finding of the campaigns. */
#include <string.h>

#include "base/file.h"
#include "fuzzer/merge/merge.h"

struct distinct {
	const struct saved_finding *best, *earliest, *excused;
	uint64_t times, alike, campaigns;
	bool is_private;
	bool is_variant; /* of another, which has taken its counts */
};

struct distincts {
	struct distinct *items;
	size_t count, capacity;
};

static bool is_confirmed(const struct saved_finding *finding)
{
	return finding->standing < STANDING_UNCONFIRMED;
}

static double share_shown(const json_t *entry, const char *key)
{
	struct rate rate = json_rate_at(entry, key);

	return rate.runs ? (double)rate.shown / rate.runs : 0;
}

/* The weightiest merit first. */
static bool is_better(const struct saved_finding *a, const struct saved_finding *b)
{
	const json_t *one = a->entry, *other = b->entry;
	double reproduces = share_shown(one, "reproducer_rate"),
	       rival = share_shown(other, "reproducer_rate");
	const double leads[] = {
		is_confirmed(a) - is_confirmed(b),
		!b->folder - !a->folder,
		saved_is_private(a) - saved_is_private(b), /* so that the folder has the mark */
		!a->damage.length - !b->damage.length,
		(reproduces > 0) - (rival > 0),
		json_flag_at(one, "minimized") - json_flag_at(other, "minimized"),
		(double)json_count_at(other, "operations") -
			(double)json_count_at(one, "operations"),
		reproduces - rival,
		share_shown(one, "program_rate") - share_shown(other, "program_rate"),
	};

	for_each_in_array(lead, leads)
		if (*lead != 0)
			return *lead > 0;
	return false;
}

static bool is_earlier(const struct saved_finding *a, const struct saved_finding *b)
{
	return json_at(a->entry, "seconds_until_seen") &&
	       (!b || json_seconds_at(a->entry, "seconds_until_seen") <
			      json_seconds_at(b->entry, "seconds_until_seen"));
}

static struct distinct *distinct_for(struct distincts *all, const struct saved_finding *finding)
{
	for_each(distinct, all)
		if (json_says(distinct->best->entry, "key", json_string_at(finding->entry, "key")))
			return distinct;
	*vector_add(all) = (struct distinct){ .best = finding };
	return &all->items[all->count - 1];
}

static void gather(struct distincts *all, const struct merge *merge, bool of_repeats)
{
	for_each(input, &merge->inputs) {
		if (input->is_repeat != of_repeats)
			continue;
		for_each(finding, &input->results.findings) {
			struct distinct *distinct = distinct_for(all, finding);
			const json_t *entry = finding->entry;

			if (!of_repeats || !distinct->times) {
				distinct->times = count_sum(distinct->times,
							    json_count_at(entry, "duplicates") + 1);
				distinct->alike =
					count_sum(distinct->alike, json_count_at(entry, "alike"));
				distinct->campaigns =
					count_sum(distinct->campaigns,
						  json_count_at(entry, "campaigns") ?: 1);
			}
			distinct->is_private |= saved_is_private(finding);
			if (is_better(finding, distinct->best))
				distinct->best = finding;
			if (is_earlier(finding, distinct->earliest))
				distinct->earliest = finding;
			/* A baseline that missed a flaky bug says less than one that showed it. */
			if (is_confirmed(finding) && finding->standing != STANDING_NEW)
				distinct->excused = finding;
		}
	}
}

/* Which form of a bug is the finding depends on which one a shard met first. */
static void fold_variants(struct distincts *all, const struct saved_finding *finding,
			  bool of_excused)
{
	struct distinct *parent = distinct_for(all, finding);

	/* What is excused must not excuse what is not. */
	if (parent->is_variant || (parent->excused && finding->standing == STANDING_NEW) ||
	    (finding->standing == STANDING_NEW) == of_excused)
		return;
	for_each_item(variant, finding->variants) {
		for_each(form, all) {
			if (form == parent || form->is_variant || !is_confirmed(form->best) ||
			    !json_says(form->best->entry, "key", json_string_at(variant, "key")))
				continue;
			form->is_variant = true;
			parent->is_private |= form->is_private;
			parent->times = count_sum(parent->times, form->times);
			parent->alike = count_sum(parent->alike, form->alike);
			parent->campaigns = MAX(parent->campaigns, form->campaigns);
		}
	}
}

static json_t *entry_of(const struct distinct *distinct)
{
	static const char *const first_sight[] = { "seconds_until_seen", "programs_until_seen",
						   "seconds_until_saved" };
	const struct saved_finding *labelled = distinct->excused ?: distinct->best;
	json_t *entry = json_copy(distinct->best->entry);

	if (is_confirmed(labelled)) {
		field_put(entry, "label", field_string(standing_specs[labelled->standing].label));
		json_object_set(entry, "baseline",
				json_at(labelled->entry, "baseline") ?: json_null());
	}
	for_each_in_array(key, first_sight)
		if (distinct->earliest && json_at(distinct->earliest->entry, *key))
			json_object_set(entry, *key, json_at(distinct->earliest->entry, *key));
	field_put(entry, "private", json_boolean(distinct->is_private));
	field_put(entry, "duplicates", field_number(distinct->times - 1));
	field_put(entry, "alike", field_number(distinct->alike));
	field_put(entry, "campaigns", field_number(distinct->campaigns));
	return entry;
}

static bool keep(struct merge *merge, const struct distinct *distinct, struct error *error)
{
	const struct saved_finding *best = distinct->best;
	const char *shelf = standing_specs[best->standing].shelf;
	json_t *entry = entry_of(distinct);
	bool is_kept = true;

	if (best->folder) {
		/* Two keys may have one hash. */
		AUTO_FREE char *wanted =
			format("%s/%s/%s", merge->folder, shelf, basename(best->folder));
		AUTO_FREE char *path = path_unused(wanted, "");

		is_kept = merge_copy_folder(merge, best->folder, shelf, basename(path), error);
		field_put(entry, "name", field_string(basename(path)));
	}
	json_array_append_new(json_object_get(merge->summary, shelf), entry);
	return is_kept;
}

/* One campaign may have met a flaky bug that another took for fixed. */
static void drop_unfixed(json_t *summary)
{
	json_t *fixed = json_at(summary, "fixed");

	for (size_t i = json_array_size(fixed); i--;) {
		const char *name = json_string_at(json_array_get(fixed, i), "name");

		if (json_count(json_object_get(json_at(summary, "known"), name)) ||
		    json_count_saying(json_at(summary, "findings"), "name", name))
			json_array_remove(fixed, i);
	}
}

bool merge_findings(struct merge *merge, struct error *error)
{
	AUTO_FREE struct distincts all = { 0 };

	for_each_in_array(spec, standing_specs)
		field_put(merge->summary, spec->shelf, json_array());
	gather(&all, merge, false);
	gather(&all, merge, true);
	/* The excused come first, since what a baseline has shown says the most. */
	for (int round = 0; round < 2; round++)
		for_each(input, &merge->inputs)
			for_each(finding, &input->results.findings)
				fold_variants(&all, finding, round == 0);
	for_each(distinct, &all)
		if (!distinct->is_variant && !keep(merge, distinct, error))
			return false;
	drop_unfixed(merge->summary);
	return true;
}
