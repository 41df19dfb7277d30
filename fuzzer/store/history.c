#include "fuzzer/store/history.h"

#include "base/clock.h"

const char *const total_names[TOTALS] = {
	[TOTAL_PROGRAMS] = "programs",	   [TOTAL_PERF_CALLS] = "perf_calls",
	[TOTAL_CLAIMS] = "claims",	   [TOTAL_BLOCKS] = "blocks",
	[TOTAL_SITUATIONS] = "situations", [TOTAL_FINDINGS] = "findings",
};

static const struct field time_field[] = { FIELD("seconds", totals, time), { 0 } };

struct totals totals_of(const json_t *summary)
{
	struct totals moment = { 0 };

	moment.of[TOTAL_PROGRAMS] = json_count_at(summary, "programs");
	moment.of[TOTAL_PERF_CALLS] = json_count_at(summary, "perf_calls_succeeded");
	moment.of[TOTAL_CLAIMS] = json_total(json_at(summary, "claims"));
	moment.of[TOTAL_BLOCKS] = json_count_at(summary, "feedback.blocks");
	moment.of[TOTAL_SITUATIONS] = json_count_at(summary, "feedback.situations");
	moment.of[TOTAL_FINDINGS] = json_array_size(json_at(summary, "findings"));
	fields_take(&(struct field_reader){ 0 }, summary, time_field, &moment);
	return moment;
}

/* The shortest, doubling from a second, at which a history this long fits. */
static uint64_t step_at(uint64_t time)
{
	uint64_t step = SECOND;

	while (time / step >= MAX_HISTORY - 1)
		step *= 2;
	return step;
}

static void add_if_due(struct history *history, const struct totals *moment, uint64_t step)
{
	if (!history->count ||
	    moment->time / step > history->moments[history->count - 1].time / step)
		history->moments[history->count++] = *moment;
}

void history_offer(struct history *history, const struct totals *moment)
{
	size_t count = history->count;
	uint64_t step = step_at(moment->time);

	if (count && step > step_at(history->moments[count - 1].time)) {
		history->count = 0;
		for (size_t i = 0; i < count; i++)
			add_if_due(history, &history->moments[i], step);
	}
	add_if_due(history, moment, step);
}

static json_t *moment_to_json(const struct totals *moment)
{
	json_t *object = fields_put(json_object(), time_field, moment);

	for (int total = 0; total < TOTALS; total++)
		field_put(object, total_names[total], field_number(moment->of[total]));
	return object;
}

json_t *history_to_json(const struct history *history, const struct totals *present)
{
	json_t *list = json_array();

	for (size_t i = 0; i < history->count; i++)
		if (!present || history->moments[i].time + MILLISECOND <= present->time)
			json_array_append_new(list, moment_to_json(&history->moments[i]));
	if (present)
		json_array_append_new(list, moment_to_json(present));
	return list;
}

void history_from_json(struct history *history, const json_t *list, struct field_reader *reader)
{
	for_each_item(item, list) {
		struct totals moment = { 0 };

		fields_take(reader, item, time_field, &moment);
		for (int total = 0; total < TOTALS; total++)
			moment.of[total] = field_take_number(reader, item, total_names[total]);
		history_offer(history, &moment);
	}
}
