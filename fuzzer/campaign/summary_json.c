/* summary.json. docs/campaigns.md describes it. */
#include <math.h>

#include "fuzzer/campaign/campaign.h"
#include "fuzzer/campaign/state.h"
#include "fuzzer/ledger/ledger_json.h"

static json_t *share(uint64_t part, uint64_t whole)
{
	return whole ? json_real(round(10000.0 * (double)part / (double)whole) / 10000)
		     : json_null();
}

static json_t *entries(const struct ledger *ledger, bool is_confirmed)
{
	json_t *list = json_array();

	for_each(entry, &ledger->entries)
		if (entry->is_confirmed == is_confirmed)
			json_array_append_new(list, entry_to_json(entry));
	return list;
}

static json_t *claims(const struct campaign *campaign)
{
	json_t *object = json_object();

	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (oracle_applies(oracle, &campaign->features))
			field_put(object, oracle_promise(oracle)->name,
				  field_number(campaign->tally.claims[oracle]));
	return object;
}

static json_t *known(const struct campaign *campaign)
{
	json_t *object = json_object();

	for_each_bug(bug)
		if (campaign->known[bug].programs)
			field_put(object, known_bugs[bug]->name,
				  field_number(campaign->known[bug].programs));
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
	field_put(object, "installs", field_number(hole->installs));
	field_put(object, "period_ns", field_number(hole->period));
	field_put(object, "usual_gap_ns", field_number(hole->usual_gap));
	field_put(object, "install_gap_ns", field_number(hole->install_gap));
	field_put(object, "longest_install_gap_ns", field_number(hole->longest_gap));
	return object;
}

static void put_kernel(json_t *object, const struct features *features, const struct target *target)
{
	field_put(object, "kernel", field_string(features->release));
	field_put(object, "arch", field_string(target->arch));
	field_put(object, "fault", field_string(target->fault));
}

static void put_run(json_t *root, const struct campaign *campaign)
{
	put_kernel(root, &campaign->features, campaign->target);
	field_put(root, "kernel_hash",
		  field_string(campaign->kernel_hash[0] ? campaign->kernel_hash : NULL));
	field_put(root, "append", field_string(campaign->target->append));
	field_put(root, "host", json_boolean(campaign->target->is_host));
	field_put(root, "only", field_string(campaign->options->only));
	field_put(root, "until", field_string(campaign->hunted));
	field_put(root, "until_found",
		  field_string(campaign_catch(campaign) ? campaign_catch(campaign)->name : NULL));
	field_put(root, "seed", field_number(campaign->options->seed));
	field_put(root, "shard",
		  campaign->options->shards
			  ? json_pack("{s:i, s:i}", "index", campaign->options->shard, "count",
				      campaign->options->shards)
			  : json_null());
	field_put(root, "resumes", field_number(campaign->resumes));
	field_put(root, "jobs", field_number(campaign->jobs));
	field_put(root, "seconds", field_seconds(campaign_age(campaign)));
	field_put(root, "fuzzing_seconds", field_seconds(campaign_fuzzing_time(campaign)));
	field_put(root, "programs", field_number(campaign->programs));
	field_put(root, "former_programs", field_number(campaign->former_programs));
	field_put(root, "untuned_programs", field_number(campaign->untuned_programs));
	field_put(root, "omitted_programs", field_number(campaign->omitted_programs));
	field_put(root, "shortened_programs", field_number(campaign->shortened_programs));
	field_put(root, "boots", field_number(campaign->boots));
	field_put(root, "lost_guests", field_number(campaign->lost_guests));
	field_put(root, "unfinished",
		  json_pack("{s:o, s:o, s:o}", "time_limit",
			    field_number(campaign->endings[ENDING_TIME_LIMIT]), "abandoned",
			    field_number(campaign->endings[ENDING_ABANDONED]), "lost",
			    field_number(campaign->lost_programs)));
}

static void put_checks(json_t *root, const struct campaign *campaign)
{
	const struct tally *tally = &campaign->tally;

	field_put(root, "calls", field_number(tally->calls));
	field_put(root, "calls_succeeded_share",
		  share(tally->calls - tally->failed_calls, tally->calls));
	field_put(root, "perf_calls_succeeded", field_number(tally->perf_calls));
	field_put(root, "exact_reads", field_number(tally->exact_reads));
	field_put(root, "exact_reads_checked_share",
		  share(tally->exact_reads_checked, tally->exact_reads));
	field_put(root, "claims", claims(campaign));
	field_put(root, "undecided_claims", field_number(tally->undecided));
	field_put(root, "blind_spots", blind_spots_to_json(tally));
}

static json_t *feedback(const struct campaign *campaign)
{
	if (campaign->other_target)
		return json_null();

	json_t *object = json_object();
	field_put(object, "engine", field_string(campaign->options->engine->name));
	field_put(object, "blocks", field_number(campaign->reach.blocks.count));
	field_put(object, "edges", field_number(campaign->reach.edges));
	field_put(object, "situations", field_number(campaign->reach.situations));
	field_put(object, "corpus", field_number(campaign->corpus.count));
	field_put(object, "admitted", field_number(campaign->corpus.last_id));
	return object;
}

static json_t *resources(struct usage usage)
{
	json_t *object = json_object();

	field_put(object, "cpu_seconds", field_seconds(usage.cpu_time));
	field_put(object, "children_cpu_seconds", field_seconds(usage.children_cpu_time));
	field_put(object, "peak_kb", field_number(usage.peak_kb));
	return object;
}

static json_t *baseline(const struct baseline *baseline)
{
	static const char *const traits[] = { "kernel", "arch", "fault", "kernel_hash", "append" };

	if (!baseline->target && !baseline->stored.summary)
		return json_null();

	json_t *object = json_object();
	if (baseline->target) {
		put_kernel(object, &baseline->features, baseline->target);
		field_put(object, "kernel_hash", field_string(baseline->hash));
		field_put(object, "append", field_string(baseline->target->append));
	} else {
		for_each_in_array(trait, traits)
			json_object_set(object, *trait,
					json_object_get(baseline->stored.summary, *trait));
	}
	return object;
}

static json_t *diff(const struct campaign *campaign)
{
	const struct diff_tally *tally = &campaign->diff;

	if (!campaign->other_target)
		return json_null();

	json_t *object = json_object(), *compared = json_object(), *explained = json_object();
	for (int topic = 0; topic < TOPICS; topic++)
		field_put(compared, topic_names[topic], field_number(tally->compared[topic]));
	for_each(explanation, &tally->explained)
		field_put(explained, explanation->feature, field_number(explanation->programs));
	put_kernel(object, &tally->other_features, campaign->other_target);
	field_put(object, "skipped", skipped(&tally->other_features));
	field_put(object, "profile", kernel_profile_to_json(&tally->other_features));
	field_put(object, "compared", compared);
	field_put(object, "explained", explained);
	field_put(object, "unsteady", field_number(tally->unsteady));
	field_put(object, "shared_crashes", field_number(tally->shared_crashes));
	return object;
}

json_t *summary_to_json(const struct campaign *campaign, bool is_final)
{
	struct totals present = campaign_totals(campaign);
	json_t *root = json_object();

	field_put(root, "version", field_number(SUMMARY_VERSION));
	field_put(root, "finished", json_boolean(is_final));
	field_put(root, "error",
		  field_string(campaign->has_failed ? campaign->error.message : NULL));
	put_run(root, campaign);
	put_checks(root, campaign);
	field_put(root, "feedback", feedback(campaign));
	field_put(root, "resources", resources(campaign_usage(campaign)));
	field_put(root, "known", known(campaign));
	field_put(root, "findings", entries(&campaign->ledger, true));
	field_put(root, "unconfirmed", entries(&campaign->ledger, false));
	field_put(root, "untriaged", field_number(campaign->ledger.untriaged));
	field_put(root, "skipped", skipped(&campaign->features));
	field_put(root, "profile", kernel_profile_to_json(&campaign->features));
	field_put(root, "sampling_hole", sampling_hole(&campaign->hole));
	field_put(root, "diff", diff(campaign));
	field_put(root, "baseline", baseline(&campaign->baseline));
	field_put(root, "fixed", fixes_to_json(&campaign->baseline.fixes));
	field_put(root, "history", history_to_json(&campaign->history, &present));
	return root;
}
