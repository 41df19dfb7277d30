#include "fuzzer/campaign/counts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/guard.h"
#include "fuzzer/store/history.h"
#include "oracles/verdict.h"
#include "program/schedule.h"

struct counts {
	struct workspace *workspace;
	pthread_mutex_t lock;
	struct numbers numbers;
	uint64_t of[COUNTER_COUNT];
	uint64_t claims[MAX_ORACLES], blind[BLIND_SPOT_COUNT], compared[TOPICS];
	json_t *known, *explained; /* by name: its `programs`, and the `shortest` one's length */
	struct closing shared;
	struct history history;
};

struct counts *counts_new(struct workspace *workspace, struct numbers plan)
{
	struct counts *counts = allocate(sizeof(*counts));

	counts->workspace = workspace;
	counts->numbers = plan;
	counts->known = json_object();
	counts->explained = json_object();
	return counts;
}

void counts_delete(struct counts *counts)
{
	numbers_free(&counts->numbers);
	json_decref(counts->known);
	json_decref(counts->explained);
	closing_free(&counts->shared);
	free(counts);
}

bool counts_take_number(struct counts *counts, uint64_t *number)
{
	guard(&counts->lock);
	return numbers_take(&counts->numbers, number);
}

void counts_owe_number(struct counts *counts, uint64_t number)
{
	guard(&counts->lock);
	numbers_owe(&counts->numbers, number);
}

bool counts_have_numbers_left(struct counts *counts)
{
	guard(&counts->lock);
	return numbers_are_left(&counts->numbers);
}

uint64_t counts_add(struct counts *counts, enum counter counter, uint64_t amount)
{
	guard(&counts->lock);
	return counts->of[counter] += amount;
}

uint64_t counts_add_program(struct counts *counts, enum counter counter, uint64_t number,
			    bool is_untuned)
{
	guard(&counts->lock);
	numbers_finish(&counts->numbers, number);
	counts->of[COUNTER_UNTUNED] += is_untuned;
	return ++counts->of[counter];
}

void counts_add_tally(struct counts *counts, const struct tally *tally)
{
	guard(&counts->lock);
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		counts->claims[oracle] += tally->claims[oracle];
	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		counts->blind[spot] += tally->blind[spot];
	counts->of[COUNTER_UNDECIDED] += tally->undecided;
	counts->of[COUNTER_CALLS] += tally->calls;
	counts->of[COUNTER_FAILED_CALLS] += tally->failed_calls;
	counts->of[COUNTER_PERF_CALLS] += tally->perf_calls;
	counts->of[COUNTER_EXACT_READS] += tally->exact_reads;
	counts->of[COUNTER_EXACT_CHECKS] += tally->exact_reads_checked;
}

void counts_add_contrast(struct counts *counts, const struct contrast *contrast)
{
	guard(&counts->lock);
	for (int topic = 0; topic < TOPICS; topic++)
		counts->compared[topic] += contrast->compared[topic];
}

void counts_add_ending(struct counts *counts, const struct recording *recording, uint64_t number)
{
	static const enum counter by_ending[ENDINGS] = {
		[ENDING_ABANDONED] = COUNTER_ABANDONED,
		[ENDING_TIME_LIMIT] = COUNTER_TIME_LIMIT,
		[ENDING_STARVED] = COUNTER_TIME_LIMIT,
	};
	bool has_race = false;
	uint32_t ending = recording->trace.header.ending;
	struct text text = { 0 };

	for_each(op, &recording->program)
		has_race |= op->race != 0;
	counts_add(counts, COUNTER_RACES, has_race);
	counts_add(counts, COUNTER_HELD,
		   held_in(&recording->program, &recording->trace).began != 0);
	if (ending == ENDING_COMPLETE || counts_add(counts, by_ending[ending], 1) > KEPT_EXAMPLES)
		return;
	recording_print(recording, &text);
	workspace_keep(counts->workspace, "unfinished", ending_names[ending], &number, &text);
}

static void add_named(struct counts *counts, json_t *all, const char *shelf, const char *name,
		      const struct program *program)
{
	const json_t *old = json_object_get(all, name);
	uint64_t shortest = old ? json_count_at(old, "shortest") : UINT64_MAX;
	struct text text = { 0 };

	field_put(all, name,
		  json_pack("{s:o, s:o}", "programs",
			    field_number(json_count_at(old, "programs") + 1), "shortest",
			    field_number(MIN(shortest, program->count))));
	if (program->count < shortest) {
		program_print(program, &text);
		workspace_keep(counts->workspace, shelf, name, NULL, &text);
	}
}

void counts_add_known(struct counts *counts, const struct program *program, int bug, int oracle)
{
	struct program labelled = *program;

	snprintf(labelled.check, sizeof(labelled.check), "%s", oracle_promise(oracle)->name);
	guard(&counts->lock);
	add_named(counts, counts->known, "known", known_bugs[bug]->name, &labelled);
}

void counts_add_explained(struct counts *counts, const struct program *program, uint64_t number,
			  const char *feature)
{
	guard(&counts->lock);
	numbers_finish(&counts->numbers, number);
	add_named(counts, counts->explained, "explained", feature, program);
}

void counts_note_shared(struct counts *counts, const struct symptom *symptom)
{
	guard(&counts->lock);
	closing_add_symptom(&counts->shared, HEADING_ALREADY_THERE, symptom, NULL);
}

const struct closing *counts_shared(const struct counts *counts)
{
	return &counts->shared;
}

void counts_change_kernel(struct counts *counts)
{
	uint64_t *of = counts->of;

	guard(&counts->lock);
	of[COUNTER_FORMER] = of[COUNTER_PROGRAMS] - of[COUNTER_TIME_LIMIT] - of[COUNTER_ABANDONED];
}

/* What an earlier release did not count starts at zero. */
static uint64_t take_count(struct field_reader *reader, const json_t *object, const char *key)
{
	return json_object_get(object, key) ? field_take_number(reader, object, key) : 0;
}

void counts_load(struct counts *counts, const json_t *state, struct field_reader *reader)
{
	const json_t *owed = field_take_list(reader, state, "numbers_owed");

	field_require(reader, "claims", json_is_object(json_at(state, "claims")));
	field_require(reader, "known", json_is_object(json_at(state, "known")));
	counts->numbers.begun = field_take_number(reader, state, "numbers_begun");
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (counters[counter].key)
			counts->of[counter] =
				(counter < COUNTER_FORMER ? field_take_number : take_count)(
					reader, state, counters[counter].key);
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		counts->claims[oracle] =
			take_count(reader, json_at(state, "claims"), oracle_promise(oracle)->name);
	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		counts->blind[spot] =
			take_count(reader, json_at(state, "blind_spots"), blind_spots[spot].name);
	for_each_bug(bug) {
		json_t *item = json_at(json_at(state, "known"), known_bugs[bug]->name);

		if (item && field_take_number(reader, item, "programs") &&
		    field_take_number(reader, item, "shortest"))
			json_object_set(counts->known, known_bugs[bug]->name, item);
	}
	for_each_item(item, owed) {
		field_require(reader, "numbers_owed",
			      json_is_integer(item) && json_integer_value(item) >= 0);
		numbers_owe(&counts->numbers, (uint64_t)json_integer_value(item));
	}
	history_from_json(&counts->history, field_take_list(reader, state, "history"), reader);
}

/* By name, since a later perfidy may number them otherwise. With `features`, those that apply. */
static void put_checks(const struct counts *counts, const struct features *features, json_t *root)
{
	json_t *claims = json_object(), *blind = json_object();

	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (!features || oracle_applies(oracle, features))
			field_put(claims, oracle_promise(oracle)->name,
				  field_number(counts->claims[oracle]));
	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		field_put(blind, blind_spots[spot].name, field_number(counts->blind[spot]));
	field_put(root, "claims", claims);
	field_put(root, "blind_spots", blind);
}

void counts_save(struct counts *counts, json_t *state)
{
	json_t *owed = json_array();

	guard(&counts->lock);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (counters[counter].key)
			field_put(state, counters[counter].key, field_number(counts->of[counter]));
	for_each(number, &counts->numbers.running)
		json_array_append_new(owed, field_number(*number));
	for_each(number, &counts->numbers.owed)
		json_array_append_new(owed, field_number(*number));
	field_put(state, "numbers_begun", field_number(counts->numbers.begun));
	field_put(state, "numbers_owed", owed);
	put_checks(counts, NULL, state);
	field_put(state, "known", json_deep_copy(counts->known));
	field_put(state, "history", history_to_json(&counts->history, NULL));
}

static json_t *share(uint64_t part, uint64_t whole)
{
	return whole ? json_real(round(10000.0 * (double)part / (double)whole) / 10000)
		     : json_null();
}

static json_t *programs_by_name(json_t *all)
{
	json_t *object = json_object(), *item;
	const char *name;

	json_object_foreach(all, name, item)
		field_put(object, name, field_number(json_count_at(item, "programs")));
	return object;
}

void counts_sum_up(struct counts *counts, const struct features *features, json_t *summary)
{
	const uint64_t *of = counts->of;
	json_t *compared = json_object();

	guard(&counts->lock);
	/* Another part may keep a count. */
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (counters[counter].path && !json_at(summary, counters[counter].path))
			json_put_at(summary, counters[counter].path, field_number(of[counter]));
	field_put(summary, "calls_succeeded_share",
		  share(of[COUNTER_CALLS] - of[COUNTER_FAILED_CALLS], of[COUNTER_CALLS]));
	field_put(summary, "exact_reads_checked_share",
		  share(of[COUNTER_EXACT_CHECKS], of[COUNTER_EXACT_READS]));
	put_checks(counts, features, summary);
	field_put(summary, "known", programs_by_name(counts->known));
	for (int topic = 0; topic < TOPICS; topic++)
		field_put(compared, topic_names[topic], field_number(counts->compared[topic]));
	json_put_at(summary, "diff.compared", compared);
	json_put_at(summary, "diff.explained", programs_by_name(counts->explained));

	struct totals present = totals_of(summary);
	history_offer(&counts->history, &present);
	field_put(summary, "history", history_to_json(&counts->history, &present));
}
