#include "fuzzer/campaign/campaign.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fuzzer/campaign/engine.h"

#define ADVICE "\nWhat was saved is intact. Once that is mended, the same command resumes."

void campaign_wire(struct campaign *campaign, char *folder)
{
	const struct options *options = &campaign->options;
	struct numbers plan = { .shard = options->shard,
				.shards = options->shards,
				.limit = options->programs };
	unsigned guests = campaign->kernels.other ? SIDES : 1;

	campaign->jobs =
		options->jobs ?: MAX(target_usual_jobs(campaign->kernels.target) / guests, 1);
	if (campaign->given) {
		campaign->jobs = MIN(campaign->jobs, (unsigned)options->operand_count);
		plan.limit = MIN(plan.limit ?: UINT64_MAX, (uint64_t)options->operand_count);
	}
	if (campaign->focus)
		for_each(function, focus_functions(campaign->focus))
			leads_add(&campaign->leads, *function);
	campaign->goal.stops_on_finding = options->stop_on_finding;
	campaign->goal.admits_all = campaign->given;
	campaign->workspace = workspace_new(folder, campaign_can_resume(campaign) ? ADVICE : "");
	campaign->budget = budget_new(options->time, campaign->jobs);
	campaign->counts = counts_new(campaign->workspace, plan);
	campaign->feedback = feedback_new(campaign->workspace, campaign->kernels.identity);
	campaign->guests = guests_new(&campaign->kernels, &campaign->goal.known);
	campaign->findings = findings_new(campaign->workspace, &campaign->goal);
	campaign->pending = pending_new(campaign->workspace);
	campaign->suppressions = suppressions_new(campaign->workspace);
}

void campaign_free(struct campaign *campaign)
{
	if (campaign->workspace) {
		suppressions_delete(campaign->suppressions);
		pending_delete(campaign->pending);
		findings_delete(campaign->findings);
		guests_delete(campaign->guests);
		feedback_delete(campaign->feedback);
		counts_delete(campaign->counts);
		free(campaign->budget);
		workspace_delete(campaign->workspace);
	}
	focus_delete(campaign->focus);
	kernels_free(&campaign->kernels);
	expected_free(&campaign->goal.known);
	free(campaign->command);
}

json_t *campaign_flags(const struct campaign *campaign)
{
	const struct options *options = &campaign->options;
	json_t *flags = json_object();

	field_put(flags, "--seed", json_sprintf("%" PRIu64, options->seed));
	field_put(flags, "--engine", field_string(options->engine->name));
	field_put(flags, "--only", field_string(options->only));
	field_put(flags, "--until", field_string(campaign->goal.hunted));
	field_put(flags, "--shard",
		  options->shards ? json_sprintf("%u/%u", options->shard, options->shards)
				  : json_null());
	return flags;
}

void campaign_load_state(struct campaign *campaign, const json_t *state,
			 struct field_reader *reader)
{
	campaign->is_resumed = true;
	campaign->numbers_before = json_count_at(state, "numbers_begun");
	field_require(reader, "flags", *json_string_at(state, "flags.--seed"));
	field_take_string(reader, state, "kernel_identity");
	guests_load(campaign->guests, state, reader);
	budget_load(campaign->budget, state, reader);
	counts_load(campaign->counts, state, reader);
	findings_load(campaign->findings, state, reader);
}

bool campaign_save_state(const struct campaign *campaign, bool has_ended)
{
	struct text text = { 0 };

	if (!campaign_can_resume(campaign))
		return true;

	json_t *state = json_pack("{s:i, s:b, s:o, s:o}", "version", STATE_VERSION, "ended",
				  has_ended, "command", field_string(campaign->command), "flags",
				  campaign_flags(campaign));

	kernels_save(&campaign->kernels, state);
	guests_save(campaign->guests, state);
	budget_save(campaign->budget, state);
	counts_save(campaign->counts, state);
	findings_save(campaign->findings, state);
	field_print(state, false, &text);
	/* The state never counts a program whose gains a power cut could take back. */
	feedback_sync(campaign->feedback);
	return workspace_write(campaign->workspace, workspace_folder(campaign->workspace),
			       STATE_FILE, &text, AT_ONCE);
}

json_t *campaign_summary(const struct campaign *campaign, bool is_final)
{
	const struct options *options = &campaign->options;
	struct features features = guests_features(campaign->guests);
	json_t *summary = json_pack("{s:i, s:b}", "version", SUMMARY_VERSION, "finished", is_final);
	struct error error;

	field_put(summary, "error",
		  field_string(workspace_has_failed(campaign->workspace, &error) ? error.message
										 : NULL));
	field_put(summary, "only", field_string(options->only));
	field_put(summary, "seed", field_number(options->seed));
	field_put(summary, "shard",
		  options->shards ? json_pack("{s:i, s:i}", "index", options->shard, "count",
					      options->shards)
				  : json_null());
	field_put(summary, "feedback",
		  campaign->kernels.other ? json_null()
					  : json_pack("{s:s}", "engine", options->engine->name));
	feedback_sum_up(campaign->feedback, summary);
	budget_sum_up(campaign->budget, summary);
	guests_sum_up(campaign->guests, summary);
	findings_sum_up(campaign->findings, summary);
	counts_sum_up(campaign->counts, &features, summary);
	return summary;
}
