/* summary.json. docs/campaigns.md describes it. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "fuzzer/campaign.h"

enum {
	SUMMARY_VERSION = 1
};

static void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

static json_t *number(uint64_t value)
{
	return json_integer((json_int_t)value);
}

static json_t *seconds(uint64_t time)
{
	return json_real(round((double)time / MILLISECOND) / 1000);
}

static json_t *share(uint64_t part, uint64_t whole)
{
	return whole ? json_real(round(10000.0 * (double)part / (double)whole) / 10000)
		     : json_null();
}

/* JSON must be UTF-8, and a guest's text need not be. */
static json_t *string(const char *foreign)
{
	if (!foreign)
		return json_null();

	json_t *value = json_string(foreign);
	if (!value) {
		struct text plain = { 0 };

		text_add_plain(&plain, foreign);
		value = json_string(text_string(&plain));
		text_free(&plain);
	}
	return value ?: json_null();
}

/* A seed may not fit a signed integer. */
static json_t *seed(uint64_t value)
{
	return value <= INT64_MAX ? number(value) : json_sprintf("%" PRIu64, value);
}

static json_t *rate(struct rate value)
{
	return json_pack("{s:o, s:o}", "shown", number(value.shown), "runs", number(value.runs));
}

static json_t *entries(const struct ledger *ledger, bool is_confirmed)
{
	json_t *list = json_array();

	for_each(entry, &ledger->entries) {
		if (entry->is_confirmed != is_confirmed)
			continue;

		json_t *item = json_object();
		put(item, "name", string(entry->name));
		put(item, "oracle", string(symptom_promise(&entry->symptom)->name));
		put(item, "title", string(entry->symptom.title));
		put(item, "key", string(entry->symptom.key));
		put(item, "seconds_until_seen", seconds(entry->seen_after));
		put(item, "programs_until_seen", number(entry->programs_until_seen));
		put(item, "seconds_until_saved", seconds(entry->saved_after));
		put(item, "operations", number(entry->operations));
		put(item, "original_operations", number(entry->original_operations));
		put(item, "minimized", json_boolean(entry->is_minimized));
		put(item, "duplicates", number(entry->duplicates));
		put(item, "program_rate", rate(entry->rate));
		put(item, "reproducer_rate", rate(entry->reproducer_rate));
		json_array_append_new(list, item);
	}
	return list;
}

static json_t *claims(const struct campaign *campaign)
{
	json_t *object = json_object();

	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (oracle_applies(oracle, &campaign->features))
			put(object, oracle_promise(oracle)->name,
			    number(campaign->tally.claims[oracle]));
	return object;
}

static json_t *known(const struct campaign *campaign)
{
	json_t *object = json_object();

	for (int quirk = 0; quirk < QUIRKS; quirk++)
		if (campaign->known[quirk].programs)
			put(object, quirk_specs[quirk].name,
			    number(campaign->known[quirk].programs));
	return object;
}

static void add_skipped(json_t *list, const char *feature, const char *lacking_in,
			const char *effect)
{
	json_array_append_new(list, json_pack("{s:s, s:s, s:s}", "feature", feature, "lacking_in",
					      lacking_in, "effect", effect));
}

static json_t *skipped(const struct features *features)
{
	json_t *list = json_array();

	for_each_bit(omission, features->host_omits)
		add_skipped(list, omission_specs[omission].name, "host",
			    omission_specs[omission].reason);
	for_each_bit(feature, features_lacking(features)) {
		const struct feature_spec *spec = &feature_specs[feature];

		add_skipped(list, spec->name, spec->is_emulator_bug ? "emulator" : "kernel",
			    spec->without);
	}
	return list;
}

static json_t *sampling_hole(const struct hole *hole)
{
	if (!hole->installs)
		return json_null();

	json_t *object = json_object();
	put(object, "installs", number(hole->installs));
	put(object, "period_ns", number(hole->period));
	put(object, "usual_gap_ns", number(hole->usual_gap));
	put(object, "install_gap_ns", number(hole->install_gap));
	put(object, "longest_install_gap_ns", number(hole->longest_gap));
	return object;
}

static void put_kernel(json_t *object, const struct features *features, const struct target *target)
{
	put(object, "kernel", string(features->release));
	put(object, "arch", string(target->arch));
	put(object, "fault", string(target->fault));
}

static void put_run(json_t *root, const struct campaign *campaign)
{
	put_kernel(root, &campaign->features, campaign->target);
	put(root, "host", json_boolean(campaign->target->is_host));
	put(root, "only", string(campaign->options->only));
	put(root, "until", string(campaign->hunted));
	put(root, "until_found",
	    string(campaign_catch(campaign) ? campaign_catch(campaign)->name : NULL));
	put(root, "seed", seed(campaign->options->seed));
	put(root, "jobs", number(campaign->jobs));
	put(root, "seconds", seconds(clock_now() - campaign->started));
	put(root, "fuzzing_seconds", seconds(clock_now() - campaign->first_boot_ended));
	put(root, "programs", number(campaign->programs));
	put(root, "omitted_programs", number(campaign->omitted_programs));
	put(root, "boots", number(campaign->boots));
	put(root, "lost_guests", number(campaign->lost_guests));
	put(root, "unfinished",
	    json_pack("{s:o, s:o, s:o}", "time_limit", number(campaign->endings[ENDING_TIME_LIMIT]),
		      "abandoned", number(campaign->endings[ENDING_ABANDONED]), "lost",
		      number(campaign->lost_programs)));
}

static void put_checks(json_t *root, const struct campaign *campaign)
{
	const struct tally *tally = &campaign->tally;

	put(root, "calls", number(tally->calls));
	put(root, "calls_succeeded_share", share(tally->calls - tally->failed_calls, tally->calls));
	put(root, "perf_calls_succeeded", number(tally->perf_calls));
	put(root, "exact_reads", number(tally->exact_reads));
	put(root, "exact_reads_checked_share",
	    share(tally->exact_reads_checked, tally->exact_reads));
	put(root, "claims", claims(campaign));
	put(root, "undecided_claims", number(tally->undecided));
}

static json_t *feedback(const struct campaign *campaign)
{
	if (campaign->other_target)
		return json_null();

	json_t *object = json_object();
	put(object, "engine", string(campaign->options->engine->name));
	put(object, "blocks", number(campaign->reach.blocks.count));
	put(object, "edges", number(campaign->reach.edges));
	put(object, "situations", number(campaign->reach.situations));
	put(object, "corpus", number(campaign->corpus.count));
	return object;
}

static uint64_t cpu_time_of(const struct rusage *usage)
{
	return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND +
	       (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * MICROSECOND;
}

static json_t *resources(void)
{
	struct rusage own, children;
	json_t *object = json_object();

	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	put(object, "cpu_seconds", seconds(cpu_time_of(&own)));
	put(object, "children_cpu_seconds", seconds(cpu_time_of(&children)));
	put(object, "peak_kb", number((uint64_t)own.ru_maxrss));
	return object;
}

static json_t *diff(const struct campaign *campaign)
{
	const struct diff_tally *tally = &campaign->diff;

	if (!campaign->other_target)
		return json_null();

	json_t *object = json_object(), *compared = json_object(), *explained = json_object();
	for (int topic = 0; topic < TOPICS; topic++)
		put(compared, topic_names[topic], number(tally->compared[topic]));
	for_each(explanation, &tally->explained)
		put(explained, explanation->feature, number(explanation->programs));
	put_kernel(object, &tally->other_features, campaign->other_target);
	put(object, "skipped", skipped(&tally->other_features));
	put(object, "compared", compared);
	put(object, "explained", explained);
	put(object, "unsteady", number(tally->unsteady));
	put(object, "shared_crashes", number(tally->shared_crashes));
	return object;
}

bool summary_save(const struct campaign *campaign, bool is_final, struct error *error)
{
	json_t *root = json_object();
	struct text text = { 0 };

	put(root, "version", number(SUMMARY_VERSION));
	put(root, "finished", json_boolean(is_final));
	put(root, "error", string(campaign->has_failed ? campaign->error.message : NULL));
	put_run(root, campaign);
	put_checks(root, campaign);
	put(root, "feedback", feedback(campaign));
	put(root, "resources", resources());
	put(root, "known", known(campaign));
	put(root, "findings", entries(&campaign->ledger, true));
	put(root, "unconfirmed", entries(&campaign->ledger, false));
	put(root, "untriaged", number(campaign->ledger.untriaged));
	put(root, "skipped", skipped(&campaign->features));
	put(root, "sampling_hole", sampling_hole(&campaign->hole));
	put(root, "diff", diff(campaign));

	char *dumped = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
	json_decref(root);
	if (!dumped)
		return no_target(error, "out of memory while writing the summary");
	text_add(&text, "%s\n", dumped);
	free(dumped);
	return save_text(campaign->folder, "summary.json", &text, error);
}
