#include "fuzzer/campaign/open.h"

#include <stdlib.h>

#include "base/prose.h"
#include "fuzzer/store/output.h"
#include "program/symbol.h"

#define LONGEST_COMMAND ((size_t)1 << 20)

/* Parsing has reordered the arguments, so they are read from the kernel. */
static char *command_line(void)
{
	AUTO(text) all = { 0 };
	struct text command = { 0 };
	struct error ignored;

	file_read("/proc/self/cmdline", LONGEST_COMMAND, &all, &ignored);
	text_add(&command, "perfidy");
	for (size_t at = strlen(text_string(&all)) + 1; at < all.length;
	     at += strlen(all.data + at) + 1) {
		if (strcmp(all.data + at, "--new-kernel") != 0) {
			text_add(&command, " ");
			prose_add_shell_word(&command, all.data + at);
		}
	}
	return command.data;
}

static json_t *load_state(const char *folder, struct error *error)
{
	AUTO_FREE char *path = format("%s/" STATE_FILE, folder);

	return field_load(path, STATE_VERSION, error);
}

/* logs/latest, if the same command was killed there and nobody has taken it up. */
static char *claim_latest(const char *command)
{
	AUTO_FREE char *folder = output_latest();
	struct error ignored;
	json_auto_t *state = folder ? load_state(folder, &ignored) : NULL,
		    *ours = field_string(command);
	bool is_ours = json_is_false(json_at(state, "ended")) &&
		       json_equal(json_at(state, "command"), ours);

	return is_ours ? output_claim(folder, &ignored) : NULL;
}

static char *choose_folder(const struct campaign *campaign, struct error *error)
{
	const char *out = campaign->options.out;

	if (campaign_can_resume(campaign) && out && folder_has(out, STATE_FILE))
		return output_claim(out, error);
	return (campaign_can_resume(campaign) && !out ? claim_latest(campaign->command) : NULL)
		       ?: output_create(out, OUTPUT_CAMPAIGN, error);
}

static bool check_flags(struct campaign *campaign, const json_t *stored, struct error *error)
{
	const char *flag;
	json_t *value;
	int64_t seed;
	bool are_same = true;

	if (!campaign->options.has_seed && number_parse(json_string_at(stored, "--seed"), &seed))
		campaign->options.seed = (uint64_t)seed;

	json_auto_t *flags = campaign_flags(campaign);
	json_object_foreach(flags, flag, value) {
		const char *was = json_string_at(stored, flag);
		AUTO(text) plain = { 0 };

		text_add(&plain, *was ? "with %s " : "without %s", flag);
		text_add_plain(&plain, was);
		are_same =
			are_same &&
			(json_equal(value, json_at(stored, flag)) ||
			 bad_input(
				 error,
				 "%s holds a campaign that ran %.400s: resume it likewise, or choose "
				 "another --out",
				 workspace_folder(campaign->workspace), plain.data));
	}
	return are_same;
}

static bool resume(struct campaign *campaign, const json_t *state, struct error *error)
{
	const char *folder = workspace_folder(campaign->workspace);
	AUTO_FREE char *path = format("%s/" STATE_FILE, folder);
	struct field_reader reader = { 0 };

	campaign_load_state(campaign, state, &reader);
	if (!field_all_right(&reader, path, error) ||
	    !check_flags(campaign, json_at(state, "flags"), error))
		return false;
	if (!json_says(state, "kernel_identity", campaign->kernels.identity)) {
		if (!campaign->options.takes_new_kernel)
			return kernels_refuse(&campaign->kernels, folder, state, error);
		counts_change_kernel(campaign->counts);
	}
	return feedback_load(campaign->feedback, error);
}

/* Nothing in the folder has changed before this. `state` is NULL for a new campaign. */
static void furnish(struct campaign *campaign, const json_t *state)
{
	struct workspace *workspace = campaign->workspace;
	struct kernels *kernels = &campaign->kernels;
	struct bug_set expected = guests_expected_bugs(campaign->guests);
	bool has_findings = workspace_count(workspace, FINDINGS_SHELF) ||
			    workspace_count(workspace, UNCONFIRMED_SHELF) ||
			    workspace_count(workspace, PENDING_SHELF);
	struct error error;
	bool is_open = scratch_open(workspace_scratch(workspace), workspace_folder(workspace),
				    !kernels->target->is_host, &error);

	/* The state comes before all else, since it marks the folder as a campaign's. */
	if (workspace_check(workspace, is_open, &error) && campaign_can_resume(campaign) &&
	    (state || campaign_save_state(campaign, false)) &&
	    (!has_findings || kernels_shelve(kernels, workspace, state)) &&
	    kernels_keep(kernels, workspace))
		findings_relabel(campaign->findings,
				 json_says(state, "baseline_identity", kernels->baseline_identity),
				 &expected);
}

bool campaign_open(struct campaign *campaign, struct error *error)
{
	bool can_resume = campaign_can_resume(campaign);

	campaign->command = command_line();
	if (can_resume && !kernels_identify(&campaign->kernels, &campaign->options, error))
		return false;

	char *folder = choose_folder(campaign, error);
	if (!folder)
		return false;
	campaign_wire(campaign, folder);

	json_auto_t *state = NULL;
	bool is_open = (!folder_has(folder, STATE_FILE) ||
			((state = load_state(folder, error)) && resume(campaign, state, error))) &&
		       (!can_resume || kernels_can_keep(&campaign->kernels, folder, error));
	if (is_open)
		furnish(campaign, state);
	return is_open && !workspace_has_failed(campaign->workspace, error);
}
