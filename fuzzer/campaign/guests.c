#include "fuzzer/campaign/guests.h"

#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "base/hash.h"
#include "fuzzer/ledger/baseline.h"
#include "fuzzer/profile/novelties.h"
#include "program/omission.h"
#include "replay/finding/kernel.h"

#define FOR_OTHER_KERNELS 2 /* no flags have this hash */

struct guests {
	const struct kernels *kernels;
	const struct expected *known;
	struct session *baseline;
	struct features baseline_features;
	pthread_mutex_t profile_turn; /* one job completes the profiles, and the others copy them */
	struct features profiles[SIDES];

	pthread_mutex_t lock;
	bool is_ready;
	struct features features[SIDES];
	struct hole hole;
	json_t *fixes;
	uint64_t fixes_for; /* a hash of the flags that they and the profile were sought for */
};

static const struct field saved[] = {
	FIELD("hole_installs", guests, hole.installs),
	FIELD("hole_period", guests, hole.period),
	FIELD("hole_usual_gap", guests, hole.usual_gap),
	FIELD("hole_install_gap", guests, hole.install_gap),
	FIELD("hole_longest_gap", guests, hole.longest_gap),
	FIELD("fixes_for", guests, fixes_for),
	{ 0 },
};

struct guests *guests_new(const struct kernels *kernels, const struct expected *known)
{
	struct guests *guests = allocate(sizeof(*guests));

	guests->kernels = kernels;
	guests->known = known;
	guests->fixes = json_array();
	return guests;
}

void guests_delete(struct guests *guests)
{
	session_delete(guests->baseline);
	json_decref(guests->fixes);
	free(guests);
}

struct session *guests_boot(const struct target *target, struct error *error)
{
	struct session *session = session_new(target, error);

	if (!session || ((!offers(session_features(session), FEATURE_COUNTERS) ||
			  session_survey(session, NULL, NULL, error)) &&
			 novelties_probe(session, error)))
		return session;
	session_delete(session);
	return NULL;
}

static bool profile_as_baseline(const struct guests *guests, struct session *session,
				struct error *error)
{
	struct profiling how = { .known = guests->known, .is_baseline = true, .is_compared = true };

	return kernel_profile_complete(session, how, error);
}

bool guests_try_baseline(struct guests *guests, struct error *error)
{
	struct error cause;

	guests->baseline_features = guests->kernels->stored.features;
	if (!guests->kernels->baseline)
		return true;

	struct session *session = guests->baseline = guests_boot(guests->kernels->baseline, &cause);
	if (!session || !profile_as_baseline(guests, session, &cause)) {
		error_set(error, cause.status, "the baseline cannot be run: %.2000s",
			  cause.message);
		return false;
	}
	session_retire_guest(session);
	guests->baseline_features = *session_features(session);
	return true;
}

const struct session *guests_baseline(const struct guests *guests)
{
	return guests->baseline;
}

json_t *guests_describe_baseline(struct guests *guests, enum side side)
{
	const struct kernels *kernels = guests->kernels;

	guard(&guests->lock);
	if (kernels->other)
		return kernel_to_json(&guests->features[!side],
				      side == SIDE_FIRST ? kernels->other : kernels->target);
	if (kernels->baseline)
		return kernel_to_json(&guests->baseline_features, kernels->baseline);
	return kernels->stored.summary
		       ? json_pack("{s:o, s:b}", "kernel",
				   field_string(kernels->stored.features.release), "stored", true)
		       : json_null();
}

static bool complete_profiles(struct guests *guests, struct reproduction *repro,
			      struct failures *failures)
{
	const struct features *baseline = &guests->baseline_features;
	struct profiling how = { .known = guests->known, .findings = failures };

	if (repro->other && !profile_as_baseline(guests, repro->other, &repro->error))
		return false;
	/* The other kernel of a diff is its baseline, unless the hardware differs too. */
	if (repro->other &&
	    strcmp(guests->kernels->target->arch, guests->kernels->other->arch) == 0)
		baseline = session_features(repro->other);
	how.baseline = baseline->release[0] ? baseline : NULL;
	how.is_compared = how.baseline || repro->other;
	return kernel_profile_complete(repro->session, how, &repro->error);
}

bool guests_profile(struct guests *guests, struct reproduction *repro, struct failures *failures)
{
	guard(&guests->profile_turn);

	bool is_first = !guests->profiles[SIDE_FIRST].release[0];
	if (is_first && !complete_profiles(guests, repro, failures))
		return false;
	for (enum side side = 0; side < SIDES && reproduction_side(repro, side); side++) {
		struct features *own = session_profile(reproduction_side(repro, side));

		if (is_first)
			guests->profiles[side] = *own;
		*own = guests->profiles[side];
	}
	return true;
}

bool guests_note_ready(struct guests *guests)
{
	guard(&guests->lock);
	if (guests->is_ready)
		return false;
	memcpy(guests->features, guests->profiles, sizeof(guests->features));
	return guests->is_ready = true;
}

struct features guests_features(struct guests *guests)
{
	guard(&guests->lock);
	return guests->features[SIDE_FIRST];
}

struct bug_set guests_expected_bugs(const struct guests *guests)
{
	const struct features *features = &guests->features[SIDE_FIRST];
	struct bug_set bugs = { 0 };

	for_each_bug(bug)
		bugs.has[bug] = !guests->kernels->baseline && features->release[0] &&
				!kernel_should_lack(features,
						    stored_features(&guests->kernels->stored), bug);
	return bugs;
}

bool guests_lack_hole(struct guests *guests)
{
	guard(&guests->lock);
	return !guests->hole.installs;
}

void guests_note_hole(struct guests *guests, struct hole hole)
{
	guard(&guests->lock);
	guests->hole = hole;
}

/* Odd, or 0 without a baseline and with no name accepted. */
static uint64_t hash_of_sought(const struct guests *guests)
{
	const struct expected *known = guests->known;
	uint64_t hash = 4 * known->features + (guests->kernels->baseline_identity[0] != 0);

	for_each(expectation, known)
		if (expectation->folder && guests->kernels->baseline)
			hash += hash_string(expectation->key);
	for_each_bug(bug)
		hash += known->bugs.has[bug] ? hash_string(known_bugs[bug]->name) : 0;
	return hash ? hash / 2 | 1 : 0;
}

bool guests_owe_fixes(struct guests *guests)
{
	guard(&guests->lock);
	return guests->fixes_for != hash_of_sought(guests);
}

void guests_seek_fixes(struct guests *guests, const struct session *kernel,
		       struct workspace *workspace)
{
	bool is_owed = guests_owe_fixes(guests);
	json_auto_t *found = json_array();
	bool is_whole = !is_owed || !guests->baseline ||
			baseline_find_fixes(guests->baseline, kernel, guests->known, found);

	guard(&guests->lock);

	json_t *fixes =
		fixes_with_profile(is_owed ? found : guests->fixes, session_features(kernel));
	json_decref(guests->fixes);
	guests->fixes = fixes;
	guests->fixes_for = is_whole ? hash_of_sought(guests) : FOR_OTHER_KERNELS;
	if (!is_whole)
		workspace_say(workspace,
			      "the search for fixes was cut short; resuming repeats it\n");
	for_each_item(fix, fixes)
		if (guests->kernels->baseline_identity[0])
			workspace_say(workspace, "fixed %s: %s\n", json_string_at(fix, "name"),
				      json_string_at(fix, "title"));
}

static void take_features(struct features *features, const json_t *state, const char *key,
			  struct field_reader *reader)
{
	AUTO_FREE char *copy = format("%s", field_take_string(reader, state, key));

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		field_require(reader, key, features_parse_line(features, line));
}

void guests_load(struct guests *guests, const json_t *state, struct field_reader *reader)
{
	bool is_same_baseline =
		json_says(state, "baseline_identity", guests->kernels->baseline_identity);
	bool is_same_kernel = json_says(state, "kernel_identity", guests->kernels->identity);
	json_t *fixed = field_take_list(reader, state, "fixed");

	take_features(&guests->features[SIDE_FIRST], state, "features", reader);
	take_features(&guests->baseline_features, state, "baseline_features", reader);
	fields_take(reader, state, saved, guests);
	if (is_same_baseline)
		json_array_extend(guests->fixes, fixed);
	if (!is_same_baseline || !is_same_kernel)
		guests->fixes_for = FOR_OTHER_KERNELS;
	if (!is_same_kernel)
		guests->hole = (struct hole){ 0 };
}

static json_t *features_to_json(const struct features *features)
{
	struct text text = { 0 };

	if (!features->release[0])
		return json_string("");
	features_print(features, "", &text);
	return field_text(&text);
}

void guests_save(struct guests *guests, json_t *state)
{
	guard(&guests->lock);
	field_put(state, "features", features_to_json(&guests->features[SIDE_FIRST]));
	field_put(state, "baseline_features", features_to_json(&guests->baseline_features));
	field_put(state, "fixed", json_deep_copy(guests->fixes));
	fields_put(state, saved, guests);
}

static void add_skipped(json_t *list, const char *feature, const char *lacking_in,
			const char *effect)
{
	json_array_append_new(list, json_pack("{s:s, s:s, s:s}", "feature", feature, "lacking_in",
					      lacking_in, "effect", effect));
}

static json_t *kernel_with_profile(const struct features *features, const struct target *target)
{
	json_t *kernel = kernel_to_json(features, target), *skipped = json_array();

	for_each_bit(omission, features->host_omits)
		add_skipped(skipped, omission_specs[omission].name, "host",
			    omission_specs[omission].reason);
	for_each_bit(feature, features_lacking(features)) {
		const struct feature_spec *spec = &feature_specs[feature];

		add_skipped(skipped, spec->name, spec->is_emulator_bug ? "emulator" : "kernel",
			    spec->without);
	}
	field_put(kernel, "skipped", skipped);
	field_put(kernel, "profile", kernel_profile_to_json(features));
	return kernel;
}

static json_t *baseline_to_json(const struct guests *guests)
{
	static const char *const traits[] = { "kernel", "arch", "fault", "kernel_hash", "append" };
	const struct kernels *kernels = guests->kernels;

	if (!kernels->baseline && !kernels->stored.summary)
		return json_null();

	json_t *object = kernels->baseline
				 ? kernel_to_json(&guests->baseline_features, kernels->baseline)
				 : json_pack("{s:b}", "stored", true);
	field_put(object, "kernel_hash", field_string(kernels->baseline_image.hash));
	for_each_in_array(trait, traits)
		json_object_set(object, *trait, json_object_get(kernels->stored.summary, *trait));
	return object;
}

void guests_sum_up(struct guests *guests, json_t *summary)
{
	static const struct field hole[] = {
		FIELD("installs", hole, installs),
		FIELD("period_ns", hole, period),
		FIELD("usual_gap_ns", hole, usual_gap),
		FIELD("install_gap_ns", hole, install_gap),
		FIELD("longest_install_gap_ns", hole, longest_gap),
		{ 0 },
	};
	const struct kernels *kernels = guests->kernels;

	guard(&guests->lock);
	json_object_update_new(summary,
			       kernel_with_profile(&guests->features[SIDE_FIRST], kernels->target));
	field_put(summary, "kernel_hash",
		  field_string(kernels->other ? NULL : kernels->image.hash));
	field_put(summary, "sampling_hole",
		  guests->hole.installs ? fields_put(json_object(), hole, &guests->hole)
					: json_null());
	field_put(summary, "diff",
		  kernels->other
			  ? kernel_with_profile(&guests->features[SIDE_OTHER], kernels->other)
			  : json_null());
	field_put(summary, "baseline", baseline_to_json(guests));
	field_put(summary, "fixed", json_deep_copy(guests->fixes));
}
