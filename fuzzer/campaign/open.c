/* Finds a campaign's folder, and takes up what earlier runs have left there. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/prose.h"
#include "fuzzer/campaign/salvage.h"
#include "fuzzer/campaign/state.h"
#include "fuzzer/store/output.h"
#include "program/symbol.h"

#define LONGEST_COMMAND ((size_t)1 << 20)

/* Parsing has reordered the arguments, so they are read from the kernel. */
static char *command_line(void)
{
	struct text all = { 0 }, command = { 0 };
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
	text_free(&all);
	return command.data;
}

static void identify(char identity[KERNEL_HASH_SIZE], const char *hash, const struct target *target)
{
	char *all = format("%s\n%s\n%s%s%s", hash, target->fault ?: "none", target->append,
			   target->qemu ? "\n" : "", target->qemu ?: "");

	snprintf(identity, KERNEL_HASH_SIZE, "%016" PRIx64, hash_string(all));
	free(all);
}

static void identify_profile(char identity[KERNEL_HASH_SIZE], const struct features *features)
{
	struct text all = { 0 };

	features_print(features, "", &all);
	snprintf(identity, KERNEL_HASH_SIZE, "%016" PRIx64, hash_string(all.data));
	text_free(&all);
}

static const char *string_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool has_string(const json_t *object, const char *key, const char *wanted)
{
	json_t *value = field_string(wanted);
	bool has = json_equal(json_object_get(object, key), value);

	json_decref(value);
	return has;
}

static json_t *load_state(const char *folder, struct error *error)
{
	char *path = format("%s/" STATE_FILE, folder);
	json_t *state = field_load(path, STATE_VERSION, error);

	free(path);
	return state;
}

/* logs/latest, if the same command was killed there and nobody has taken it up. */
static char *claim_latest(const struct campaign *campaign)
{
	char *folder = output_latest();
	struct error ignored;
	json_t *state = folder ? load_state(folder, &ignored) : NULL;
	bool is_ours = json_is_false(json_object_get(state, "ended")) &&
		       has_string(state, "command", campaign->command);
	char *claimed = is_ours ? output_claim(folder, &ignored) : NULL;

	json_decref(state);
	free(folder);
	return claimed;
}

static bool choose_folder(struct campaign *campaign)
{
	const char *out = campaign->options->out;

	if (out && folder_has(out, STATE_FILE))
		campaign->folder = output_claim(out, &campaign->error);
	else
		campaign->folder = (out ? NULL : claim_latest(campaign))
					   ?: output_create(out, OUTPUT_CAMPAIGN, &campaign->error);
	return campaign->folder;
}

static bool check_flags(struct campaign *campaign, struct options *options, const json_t *state)
{
	const json_t *stored = json_object_get(state, "flags"), *value;
	const char *flag, *differing = NULL;
	int64_t seed;

	if (!options->has_seed && number_parse(string_in(stored, "--seed") ?: "", &seed))
		options->seed = (uint64_t)seed;

	json_t *flags = state_flags(campaign);
	json_object_foreach(flags, flag,
			    value) if (!differing &&
				       !json_equal(value, json_object_get(stored, flag)))
		differing = flag;
	if (differing) {
		const char *was = string_in(stored, differing);
		struct text plain = { 0 };

		text_add(&plain, "%s %s%s", was ? "with" : "without", differing, was ? " " : "");
		text_add_plain(&plain, was ?: "");
		error_set(&campaign->error, STATUS_BAD_INPUT,
			  "%s holds a campaign that ran %.400s: resume it likewise, or choose "
			  "another --out",
			  campaign->folder, plain.data);
		text_free(&plain);
	}
	json_decref(flags);
	return !differing;
}

static bool refuse_kernel(struct campaign *campaign, const json_t *state)
{
	char *image = format("%s/kernel/" KEPT_IMAGE, campaign->folder);
	const char *const flags[][2] = { { "--out", campaign->folder },
					 { "--kernel", image },
					 { "--fault", string_in(state, "fault") },
					 { "--append", string_in(state, "append") },
					 { "--qemu", string_in(state, "qemu") } };
	struct text kept = { 0 };

	if (!json_is_true(json_object_get(state, "host"))) {
		text_add(&kept, "\nTo go on with the kept one, pass");
		for_each_in_array(flag, flags) {
			if ((*flag)[1] && *(*flag)[1]) {
				text_add(&kept, " %s ", (*flag)[0]);
				prose_add_shell_word(&kept, (*flag)[1]);
			}
		}
	}
	error_set(
		&campaign->error, STATUS_BAD_INPUT,
		"%s holds a campaign on another kernel: %s%s\n"
		"To go on with this one, add --new-kernel. To start afresh, choose another --out.",
		campaign->folder,
		has_string(state, "kernel_hash", campaign->kernel_hash)
			? "--fault, --append or --qemu has changed"
			: "the image has changed",
		text_string(&kept));
	text_free(&kept);
	free(image);
	return false;
}

static bool resume(struct campaign *campaign, struct options *options, const json_t *state)
{
	char *path = format("%s/" STATE_FILE, campaign->folder);
	char *pending = format("%s/" PENDING_SHELF, campaign->folder);
	struct field_reader reader = { 0 };

	state_from_json(campaign, state, &reader);
	field_require(&reader, "flags", string_in(json_object_get(state, "flags"), "--seed"));
	field_require(&reader, "kernel_identity", string_in(state, "kernel_identity"));
	campaign->is_resumed = true;
	campaign->numbers_before = campaign->numbers.begun;
	campaign->leftovers = folder_paths(pending);

	bool is_whole = field_all_right(&reader, path, &campaign->error);
	free(path);
	free(pending);
	if (!is_whole || !check_flags(campaign, options, state))
		return false;
	if (!has_string(state, "kernel_identity", campaign->kernel_identity)) {
		if (!options->takes_new_kernel)
			return refuse_kernel(campaign, state);
		campaign->baseline.fixes_for = FOR_OTHER_KERNELS;
		campaign->hole = (struct hole){ 0 };
		campaign->former_programs = campaign->programs -
					    campaign->endings[ENDING_TIME_LIMIT] -
					    campaign->endings[ENDING_ABANDONED];
	}
	salvage_finished(campaign);
	return corpus_file_load(&campaign->corpus_file, &campaign->error);
}

/* Such as "the baseline lacks NAME", once that is no longer so. One that boots is asked instead. */
static bool is_expected_again(const struct campaign *campaign, const struct symptom *symptom)
{
	return symptom->returned && !campaign->baseline.target && campaign_has_booted(campaign) &&
	       !kernel_should_lack(&campaign->features, stored_features(&campaign->baseline.stored),
				   symptom_bug(symptom));
}

/* --known and --baseline may differ from one run to the next. */
static void label_afresh(struct campaign *campaign, bool is_same_baseline)
{
	for_each(entry, &campaign->ledger.entries) {
		bool is_expected = expected_has(&campaign->expected, &entry->symptom) ||
				   is_expected_again(campaign, &entry->symptom);
		bool is_stale = !is_same_baseline && entry->answer.kind != ANSWER_UNASKED;

		if (is_stale)
			entry->answer = (struct answer){ 0 };
		if (is_stale || is_expected != entry->is_expected) {
			entry->is_expected = is_expected;
			campaign_save_entry(campaign,
					    (size_t)(entry - campaign->ledger.entries.items));
		}
	}
	for (size_t i = 0; i < campaign->ledger.entries.count; i++)
		if (campaign->ledger.entries.items[i].is_expected)
			campaign_promote_variants(campaign, i);
	if (!is_same_baseline) {
		fixes_free(&campaign->baseline.fixes);
		campaign->baseline.fixes_for = FOR_OTHER_KERNELS;
	}
}

static bool furnish(struct campaign *campaign, struct target *target,
		    const struct kernel_image *image, const struct kernel_image *baseline,
		    const json_t *state)
{
	struct scratch *scratch = &campaign->scratch;
	struct error error;

	/* The state comes before all else, since it marks the folder as a campaign's. */
	if (!scratch_open(scratch, campaign->folder, !target->is_host, &error) ||
	    (!state && !campaign_save_state(campaign, false)) ||
	    !campaign_shelve_kernel(campaign, string_in(state, "kernel_hash") ?: "", &error) ||
	    !kernel_image_keep(image, target, scratch, campaign->folder, "kernel", &error) ||
	    (campaign->baseline.target &&
	     !kernel_image_keep(baseline, campaign->baseline.target, scratch, campaign->folder,
				"baseline", &error))) {
		if (!campaign->has_failed)
			campaign_fail_to_write(campaign, &error);
		return false;
	}
	salvage_mark_private(campaign);
	label_afresh(campaign, has_string(state, "baseline_identity", campaign->baseline.identity));
	campaign->corpus.admitted = campaign_note_corpus_entry;
	campaign->corpus.context = campaign;
	return !campaign->has_failed;
}

static bool open_with(struct campaign *campaign, struct options *options, struct target *target,
		      const struct kernel_image *image, const struct kernel_image *baseline)
{
	json_t *state = NULL;

	memcpy(campaign->kernel_hash, image->hash, KERNEL_HASH_SIZE);
	memcpy(campaign->baseline.hash, baseline->hash, KERNEL_HASH_SIZE);
	identify(campaign->kernel_identity, image->hash, target);
	if (campaign->baseline.target)
		identify(campaign->baseline.identity, baseline->hash, campaign->baseline.target);
	if (campaign->baseline.stored.summary)
		identify_profile(campaign->baseline.identity, &campaign->baseline.stored.features);
	campaign->command = command_line();
	if (!choose_folder(campaign))
		return false;
	campaign->corpus_file =
		(struct corpus_file){ .corpus = &campaign->corpus,
				      .reach = &campaign->reach,
				      .kernel = campaign->kernel_identity,
				      .path = format("%s/" CORPUS_FILE, campaign->folder) };

	bool is_open = !folder_has(campaign->folder, STATE_FILE) ||
		       ((state = load_state(campaign->folder, &campaign->error)) &&
			resume(campaign, options, state));
	is_open = is_open &&
		  kernel_image_can_keep(image, target, campaign->folder, "kernel",
					&campaign->error) &&
		  (!campaign->baseline.target ||
		   kernel_image_can_keep(baseline, campaign->baseline.target, campaign->folder,
					 "baseline", &campaign->error)) &&
		  furnish(campaign, target, image, baseline, state);
	json_decref(state);
	return is_open;
}

bool campaign_open(struct campaign *campaign, struct options *options, struct target *target)
{
	struct kernel_image image = { 0 }, baseline = { 0 };
	bool is_open =
		kernel_image_read(&image, target, &campaign->error) &&
		(!campaign->baseline.target ||
		 kernel_image_read(&baseline, campaign->baseline.target, &campaign->error)) &&
		open_with(campaign, options, target, &image, &baseline);

	text_free(&image.bytes);
	text_free(&baseline.bytes);
	return is_open;
}

bool campaign_create(struct campaign *campaign)
{
	campaign->folder = output_create(campaign->options->out, OUTPUT_CAMPAIGN, &campaign->error);
	return campaign->folder &&
	       scratch_open(&campaign->scratch, campaign->folder, true, &campaign->error);
}
