#include "fuzzer/campaign/state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fuzzer/ledger/ledger_json.h"

#define COUNTER(name, field)                                                                       \
	{                                                                                          \
		name, offsetof(struct campaign, field)                                             \
	}

static const struct counter {
	const char *name;
	size_t offset; /* of a uint64_t */
} counters[] = {
	COUNTER("resumes", resumes),
	COUNTER("numbers_begun", numbers.begun),
	COUNTER("programs", programs),
	COUNTER("omitted_programs", omitted_programs),
	COUNTER("shortened_programs", shortened_programs),
	COUNTER("lost_programs", lost_programs),
	COUNTER("boots", boots),
	COUNTER("lost_guests", lost_guests),
	COUNTER("complete", endings[ENDING_COMPLETE]),
	COUNTER("abandoned", endings[ENDING_ABANDONED]),
	COUNTER("time_limit", endings[ENDING_TIME_LIMIT]),
	COUNTER("undecided_claims", tally.undecided),
	COUNTER("calls", tally.calls),
	COUNTER("failed_calls", tally.failed_calls),
	COUNTER("perf_calls", tally.perf_calls),
	COUNTER("exact_reads", tally.exact_reads),
	COUNTER("exact_reads_checked", tally.exact_reads_checked),
	COUNTER("hole_period", hole.period),
	COUNTER("hole_usual_gap", hole.usual_gap),
	COUNTER("hole_install_gap", hole.install_gap),
	COUNTER("hole_longest_gap", hole.longest_gap),
	COUNTER("fixes_for", baseline.fixes_for),
};

json_t *state_flags(const struct campaign *campaign)
{
	const struct options *options = campaign->options;
	json_t *flags = json_object();

	field_put(flags, "--seed", json_sprintf("%" PRIu64, options->seed));
	field_put(flags, "--engine", field_string(options->engine->name));
	field_put(flags, "--only", field_string(options->only));
	field_put(flags, "--until", field_string(campaign->hunted));
	field_put(flags, "--shard",
		  options->shards ? json_sprintf("%u/%u", options->shard, options->shards)
				  : json_null());
	return flags;
}

static json_t *features_to_json(const struct features *features)
{
	struct text text = { 0 };

	features_print(features, "", &text);

	json_t *value = field_string(features->release[0] ? text_string(&text) : "");
	text_free(&text);
	return value;
}

static struct features take_features(struct field_reader *reader, const json_t *state,
				     const char *key)
{
	char *copy = format("%s", field_take_string(reader, state, key));
	struct features features = { 0 };

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		field_require(reader, key, features_parse_line(&features, line));
	free(copy);
	return features;
}

static void put_usage(json_t *state, struct usage usage)
{
	field_put(state, "seconds", field_seconds(usage.time));
	field_put(state, "fuzzing_seconds", field_seconds(usage.fuzzing_time));
	field_put(state, "job_seconds", field_seconds(usage.job_time));
	field_put(state, "cpu_seconds", field_seconds(usage.cpu_time));
	field_put(state, "children_cpu_seconds", field_seconds(usage.children_cpu_time));
	field_put(state, "peak_kb", field_number(usage.peak_kb));
}

static struct usage take_usage(struct field_reader *reader, const json_t *state)
{
	return (struct usage){ field_take_seconds(reader, state, "seconds"),
			       field_take_seconds(reader, state, "fuzzing_seconds"),
			       field_take_seconds(reader, state, "job_seconds"),
			       field_take_seconds(reader, state, "cpu_seconds"),
			       field_take_seconds(reader, state, "children_cpu_seconds"),
			       field_take_number(reader, state, "peak_kb") };
}

json_t *blind_spots_to_json(const struct tally *tally)
{
	json_t *object = json_object();

	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		field_put(object, blind_spots[spot].name, field_number(tally->blind[spot]));
	return object;
}

/* Oracles and bugs go by name, since a later perfidy may number them otherwise. */
static void put_counts(json_t *state, const struct campaign *campaign)
{
	json_t *claims = json_object(), *known = json_object(), *owed = json_array();

	for_each_in_array(counter, counters)
		field_put(state, counter->name,
			  field_number(
				  *(const uint64_t *)((const char *)campaign + counter->offset)));
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		field_put(claims, oracle_promise(oracle)->name,
			  field_number(campaign->tally.claims[oracle]));
	for_each_bug(bug)
		if (campaign->known[bug].programs)
			field_put(known, known_bugs[bug]->name,
				  json_pack("{s:o, s:o}", "programs",
					    field_number(campaign->known[bug].programs), "shortest",
					    field_number(campaign->known[bug].shortest)));
	for_each(number, &campaign->numbers.running)
		json_array_append_new(owed, field_number(*number));
	for_each(number, &campaign->numbers.owed)
		json_array_append_new(owed, field_number(*number));
	field_put(state, "untuned_programs", field_number(campaign->untuned_programs));
	field_put(state, "former_programs", field_number(campaign->former_programs));
	field_put(state, "hole_installs", field_number(campaign->hole.installs));
	field_put(state, "claims", claims);
	field_put(state, "blind_spots", blind_spots_to_json(&campaign->tally));
	field_put(state, "known", known);
	field_put(state, "numbers_owed", owed);
}

static void take_counts(struct campaign *campaign, const json_t *state, struct field_reader *reader)
{
	const json_t *claims = json_object_get(state, "claims");
	const json_t *known = json_object_get(state, "known");
	const json_t *blind = json_object_get(state, "blind_spots");
	const json_t *owed = field_take_list(reader, state, "numbers_owed");

	field_require(reader, "claims", json_is_object(claims));
	field_require(reader, "known", json_is_object(known));
	for_each_in_array(counter, counters)
		*(uint64_t *)((char *)campaign + counter->offset) =
			field_take_number(reader, state, counter->name);
	if (json_object_get(state, "untuned_programs"))
		campaign->untuned_programs = field_take_number(reader, state, "untuned_programs");
	if (json_object_get(state, "former_programs"))
		campaign->former_programs = field_take_number(reader, state, "former_programs");
	campaign->hole.installs = (unsigned)field_take_number(reader, state, "hole_installs");
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (json_object_get(claims, oracle_promise(oracle)->name))
			campaign->tally.claims[oracle] =
				field_take_number(reader, claims, oracle_promise(oracle)->name);
	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		if (json_object_get(blind, blind_spots[spot].name))
			campaign->tally.blind[spot] =
				field_take_number(reader, blind, blind_spots[spot].name);
	for_each_bug(bug) {
		const json_t *item = json_object_get(known, known_bugs[bug]->name);

		if (item)
			campaign->known[bug] =
				(struct known){ field_take_number(reader, item, "programs"),
						field_take_number(reader, item, "shortest") };
	}
	for_each_item(item, owed) {
		field_require(reader, "numbers_owed",
			      json_is_integer(item) && json_integer_value(item) >= 0);
		numbers_owe(&campaign->numbers, (uint64_t)json_integer_value(item));
	}
}

json_t *state_to_json(const struct campaign *campaign, bool has_ended)
{
	json_t *state = json_object();

	field_put(state, "version", field_number(STATE_VERSION));
	field_put(state, "ended", json_boolean(has_ended));
	field_put(state, "command", field_string(campaign->command));
	field_put(state, "flags", state_flags(campaign));
	field_put(state, "kernel_hash", field_string(campaign->kernel_hash));
	field_put(state, "kernel_identity", field_string(campaign->kernel_identity));
	field_put(state, "host", json_boolean(campaign->target->is_host));
	field_put(state, "fault", field_string(campaign->target->fault));
	field_put(state, "append", field_string(campaign->target->append));
	field_put(state, "qemu", field_string(campaign->target->qemu));
	field_put(state, "features", features_to_json(&campaign->features));
	field_put(state, "baseline_identity", field_string(campaign->baseline.identity));
	field_put(state, "baseline_features", features_to_json(&campaign->baseline.features));
	field_put(state, "fixed", fixes_to_json(&campaign->baseline.fixes));
	put_usage(state, campaign_usage(campaign));
	put_counts(state, campaign);
	field_put(state, "ledger", ledger_to_json(&campaign->ledger));
	field_put(state, "history", history_to_json(&campaign->history, NULL));
	return state;
}

void state_from_json(struct campaign *campaign, const json_t *state, struct field_reader *reader)
{
	const json_t *fixed = field_take_list(reader, state, "fixed");

	campaign->features = take_features(reader, state, "features");
	campaign->baseline.features = take_features(reader, state, "baseline_features");
	for_each_item(item, fixed)
		*vector_add(&campaign->baseline.fixes) =
			(struct fix){ format("%s", field_take_string(reader, item, "name")),
				      format("%s", field_take_string(reader, item, "title")) };
	campaign->earlier = take_usage(reader, state);
	take_counts(campaign, state, reader);
	ledger_from_json(&campaign->ledger, json_object_get(state, "ledger"), reader);
	history_from_json(&campaign->history, field_take_list(reader, state, "history"), reader);
}
