/* The numbers of a merged summary. */
#include <math.h>

#include "base/clock.h"
#include "fuzzer/merge/merge.h"
#include "fuzzer/store/counters.h"
#include "fuzzer/store/history.h"

enum rule {
	RULE_SUM,     /* of numbers, or of each number in objects */
	RULE_LARGEST, /* number */
	RULE_FIRST,   /* that is known */
	RULE_SHARED,  /* by all; null otherwise */
	RULE_UNION,   /* of lists */
};

/* Besides the counters, which add up. */
static const struct {
	const char *path;
	enum rule rule;
} rules[] = {
	{ "kernel", RULE_FIRST },
	{ "kernel_hash", RULE_FIRST },
	{ "arch", RULE_FIRST },
	{ "fault", RULE_FIRST },
	{ "append", RULE_FIRST },
	{ "host", RULE_FIRST },
	{ "settings", RULE_SHARED },
	{ "baseline", RULE_FIRST },
	{ "profile", RULE_FIRST },
	{ "only", RULE_SHARED },
	{ "until", RULE_SHARED },
	{ "until_found", RULE_FIRST },
	{ "seed", RULE_SHARED },
	{ "jobs", RULE_SUM },
	{ "seconds", RULE_LARGEST },
	{ "fuzzing_seconds", RULE_LARGEST },
	{ "claims", RULE_SUM },
	{ "blind_spots", RULE_SUM },
	{ "feedback.engine", RULE_SHARED },
	{ "feedback.blocks", RULE_LARGEST },
	{ "feedback.edges", RULE_LARGEST },
	{ "feedback.situations", RULE_LARGEST },
	{ "feedback.admitted", RULE_SUM },
	{ "resources.cpu_seconds", RULE_SUM },
	{ "resources.children_cpu_seconds", RULE_SUM },
	{ "resources.peak_kb", RULE_LARGEST },
	{ "known", RULE_SUM },
	{ "fixed", RULE_UNION },
	{ "skipped", RULE_UNION },
	{ "sampling_hole", RULE_FIRST },
	{ "diff.kernel", RULE_FIRST },
	{ "diff.arch", RULE_FIRST },
	{ "diff.fault", RULE_FIRST },
	{ "diff.append", RULE_FIRST },
	{ "diff.profile", RULE_FIRST },
	{ "diff.skipped", RULE_UNION },
	{ "diff.compared", RULE_SUM },
	{ "diff.explained", RULE_SUM },
};

/* `total` may be NULL. Neither is changed. */
static json_t *sum_of(json_t *total, json_t *more)
{
	const char *key;
	json_t *value;

	if (json_is_real(more) || json_is_real(total))
		return json_real(MIN(fabs(json_number_value(total) + json_number_value(more)),
				     (double)MAX_COUNT));
	if (!json_is_object(more) && !json_is_object(total))
		return field_number(count_sum(json_count(total), json_count(more)));

	json_t *sum = json_is_object(total) ? json_copy(total) : json_object();
	json_object_foreach(more, key, value)
		field_put(sum, key, sum_of(json_object_get(sum, key), value));
	return sum;
}

static json_t *union_of(json_t *total, const json_t *more)
{
	json_t *all = json_is_array(total) ? json_copy(total) : json_array();

	for_each_item(item, more) {
		bool is_there = false;

		for_each_item(earlier, all)
			is_there |= json_equal(item, earlier);
		if (!is_there)
			json_array_append_new(all, json_deep_copy(item));
	}
	return all;
}

static json_t *combine(enum rule rule, json_t *total, json_t *more)
{
	bool is_unknown =
		json_is_null(total) || (json_is_string(total) && !json_string_length(total));

	if (rule == RULE_SUM)
		return sum_of(total, more);
	if (rule == RULE_UNION)
		return union_of(total, more);
	if (!total || (rule == RULE_FIRST && is_unknown) ||
	    (rule == RULE_LARGEST && json_number_value(more) > json_number_value(total)))
		return json_incref(more);
	return rule == RULE_SHARED && !json_equal(total, more) ? json_null() : json_incref(total);
}

static void apply(struct merge *merge, const char *path, enum rule rule)
{
	json_t *total = NULL;

	for_each_counted(input, merge) {
		json_t *more = json_at(input->results.summary, path), *before = total;
		/* A campaign that never booted seems to lack every feature. */
		bool is_blind =
			rule == RULE_UNION && !*json_string_at(input->results.summary, "kernel");

		if (!more || is_blind)
			continue;
		total = combine(rule, before, more);
		json_decref(before);
	}
	if (total)
		json_put_at(merge->summary, path, total);
}

static void weigh_share(struct merge *merge, const char *key, const char *weight)
{
	double part = 0, whole = (double)json_count_at(merge->summary, weight);

	for_each_counted(input, merge)
		part += MIN(json_seconds_at(input->results.summary, key), 1) *
			(double)json_count_at(input->results.summary, weight);
	field_put(merge->summary, key,
		  whole > 0 ? json_real(round(10000 * part / whole) / 10000) : json_null());
}

void merge_totals(struct merge *merge)
{
	static const char *const nullable[] = { "error", "shard", "feedback", "diff" };
	json_t *sources = json_array();
	AUTO(notes) gaps = { 0 };

	for_each_counted(input, merge)
		json_array_extend(sources, input->sources);
	sources_note_gaps(sources, &gaps);
	field_put(merge->summary, "version", field_number(SUMMARY_VERSION));
	field_put(merge->summary, "finished", json_boolean(!gaps.count));
	field_put(merge->summary, "merged", json_pack("{s:o}", "sources", sources));
	for_each_in_array(rule, rules)
		apply(merge, rule->path, rule->rule);
	for_each_in_array(counter, counters)
		if (counter->path)
			apply(merge, counter->path, RULE_SUM);
	weigh_share(merge, "calls_succeeded_share", "calls");
	weigh_share(merge, "exact_reads_checked_share", "exact_reads");
	for_each_in_array(key, nullable)
		if (!json_at(merge->summary, *key))
			field_put(merge->summary, *key, json_null());
}

/* Between two moments a total is taken to grow evenly. After the last it stays. */
static uint64_t total_at(const json_t *history, const char *key, double seconds)
{
	double time = 0, value = 0;

	for_each_item(moment, history) {
		double next_time = json_seconds_at(moment, "seconds");
		double next_value = (double)json_count_at(moment, key);

		if (next_time > seconds)
			return (uint64_t)round(value + (next_value - value) * (seconds - time) /
							       (next_time - time));
		time = next_time;
		value = next_value;
	}
	return (uint64_t)value;
}

static struct totals moment_at(const struct merge *merge, double seconds)
{
	struct totals moment = { .time = (uint64_t)(round(seconds * 1000)) * MILLISECOND };

	for_each_counted(input, merge) {
		for (int total = 0; total < TOTAL_FINDINGS; total++) {
			uint64_t own = total_at(json_at(input->results.summary, "history"),
						total_names[total], seconds);
			uint64_t *all = &moment.of[total];
			bool overlaps = total == TOTAL_BLOCKS || total == TOTAL_SITUATIONS;

			*all = overlaps ? MAX(*all, own) : count_sum(*all, own);
		}
	}
	for_each_item(entry, json_at(merge->summary, "findings"))
		moment.of[TOTAL_FINDINGS] +=
			json_says(entry, "label", "new") &&
			json_seconds_at(entry, "seconds_until_saved") <= seconds;
	return moment;
}

void merge_history(struct merge *merge)
{
	struct history history = { 0 };
	size_t steps = 0;
	double length = 0;

	for_each_counted(input, merge) {
		const json_t *own = json_at(input->results.summary, "history");
		size_t count = json_array_size(own);

		length = MAX(length, json_seconds_at(json_array_get(own, count - 1), "seconds"));
		steps = MIN(MAX(steps, count), ARRAY_SIZE(history.moments));
	}
	for (size_t step = 1; step <= steps; step++)
		history.moments[history.count++] = moment_at(
			merge, step == steps ? length : length * (double)step / (double)steps);
	field_put(merge->summary, "history", history_to_json(&history, NULL));
}
