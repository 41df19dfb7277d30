/* A finding's operations from top to bottom, beside a line for each actor and each event. */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/report/page.h"
#include "replay/show.h"
#include "replay/story.h"

/* Before these, only the operations that open an event or that the claim names are shown. */
enum {
	LAST_ROWS = 30
};

static const struct {
	const char *class, *of_actor, *of_event;
} conditions[CONDITIONS] = {
	[CONDITION_ABSENT] = { "absent", "gone", "closed" },
	[CONDITION_ACTIVE] = { "active", "runnable", "enabled" },
	[CONDITION_WAITING] = { "waiting", "", "enabled, cannot count" },
	[CONDITION_HALTED] = { "halted", "stopped", "disabled" },
	[CONDITION_ORPHANED] = { "orphaned", "", "without a task" },
	[CONDITION_BROKEN] = { "broken", "", "in error" },
	[CONDITION_UNKNOWN] = { "unknown", "", "unknown" },
};

struct chart {
	struct recording recording;
	bool has_trace;
	struct story story;
	size_t failure;	     /* the operation that shows it; past the end for a crash */
	const json_t *cited; /* the claim's operations, by name */
	uint64_t actors;     /* that have a line */
	unsigned drawn;	     /* bits of enum condition, for the legend */
	struct text *out;
};

static bool load(struct chart *chart, const struct saved_finding *finding, struct error *error)
{
	const char *name = chart->has_trace ? "trace.txt" : "program.txt";
	AUTO(text) text = { 0 };

	if (!remains_read_file(finding->folder, name, &text, error))
		return false;
	if (chart->has_trace)
		return recording_parse(&chart->recording, name, &text, error);
	chart->recording.features = features_assumed();
	return program_parse(&chart->recording.program, name, &text, error);
}

static bool is_cited(const struct chart *chart, size_t index)
{
	AUTO_FREE char *name = format("r%zu", index);

	return json_object_get(chart->cited, name);
}

static bool is_shown(const struct chart *chart, size_t index)
{
	for (size_t lane = 0; lane < chart->story.event_count; lane++)
		if (chart->story.opens[lane] == index)
			return true;
	return index + LAST_ROWS >= chart->story.count || is_cited(chart, index);
}

static int event_name(const struct chart *chart, size_t lane)
{
	return (int)chart->recording.program.items[chart->story.opens[lane]].arg[ARG_EVENT];
}

static struct scene scene_before(const struct chart *chart, size_t index)
{
	return index ? chart->story.scenes[index - 1]
		     : (struct scene){ .actors = { CONDITION_ACTIVE } };
}

static void add_lane(struct chart *chart, const char *kind, int before, int after, bool is_touched)
{
	html(chart->out, "<td class=\"lane %s from-%s to-%s\">", kind, conditions[before].class,
	     conditions[after].class);
	html(chart->out, is_touched ? "<i></i></td>" : "</td>");
	chart->drawn |= 1U << after;
}

static void add_lanes(struct chart *chart, const struct scene *before, const struct scene *after,
		      int acting)
{
	for_each_bit(actor, chart->actors)
		add_lane(chart, "actor", before->actors[actor], after->actors[actor],
			 actor == acting);
	for (size_t lane = 0; lane < chart->story.event_count; lane++)
		add_lane(chart, "event", before->events[lane], after->events[lane],
			 acting != NONE && after->touched & BIT(lane));
}

static void add_changes(const struct chart *chart, const struct scene *before,
			const struct scene *after)
{
	for_each_bit(actor, chart->actors)
		if (after->actors[actor] != before->actors[actor])
			html(chart->out, " <span class=change>t%d %s</span>", actor,
			     conditions[after->actors[actor]].of_actor);
	for (size_t lane = 0; lane < chart->story.event_count; lane++)
		if (after->events[lane] != before->events[lane] &&
		    after->events[lane] != CONDITION_UNKNOWN)
			html(chart->out, " <span class=change>e%d %s</span>",
			     event_name(chart, lane), conditions[after->events[lane]].of_event);
}

static void add_time(const struct chart *chart, size_t index)
{
	const struct result *results = chart->recording.trace.results;

	html(chart->out, "<td class=time>");
	if (chart->has_trace && results[index].is_done && results[index].begin >= results[0].begin)
		html(chart->out, "%s",
		     spell_count((results[index].begin - results[0].begin) / 1000).text);
	html(chart->out, "</td></tr>\n");
}

static void add_row(struct chart *chart, size_t index, const char *outcome)
{
	const struct op *op = &chart->recording.program.items[index];
	const struct scene before = scene_before(chart, index),
			   *after = &chart->story.scenes[index];
	AUTO(text) call = { 0 };

	html(chart->out, "<tr class=\"%s\"><th>r%zu</th>",
	     index == chart->failure  ? "failed"
	     : is_cited(chart, index) ? "cited"
				      : "",
	     index);
	add_lanes(chart, &before, after, op->actor);
	html(chart->out, "<td class=call>");
	if (op->race)
		html(chart->out, "<span class=manner>race</span> ");
	if (op->signal)
		html(chart->out, "<span class=manner>signal %d</span> ", op->signal);
	op_print(op, &call);
	html(chart->out, "<code>t%d: %s</code> <samp>%s</samp>", op->actor, text_string(&call),
	     outcome);
	add_changes(chart, &before, after);
	html(chart->out, "</td>");
	add_time(chart, index);
}

/* A row that is no operation, before that one. */
static void add_remark(struct chart *chart, size_t index, const char *class, const char *words)
{
	const struct scene scene = scene_before(chart, index);

	html(chart->out, "<tr class=%s><th></th>", class);
	add_lanes(chart, &scene, &scene, NONE);
	html(chart->out, "<td class=call>%s</td><td class=time></td></tr>\n", words);
}

static void add_rows(struct chart *chart)
{
	AUTO(text) outcomes = { 0 };
	size_t hidden = 0;

	if (chart->has_trace)
		trace_show_outcomes(&chart->recording.program, &chart->recording.trace, &outcomes);

	char *rest = outcomes.data;
	for (size_t index = 0; index < chart->story.count; index++) {
		const char *outcome = strsep(&rest, "\n") ?: "";

		if (!is_shown(chart, index)) {
			hidden++;
			continue;
		}
		if (hidden) {
			AUTO_FREE char *words =
				format("%zu more operation%s", hidden, plural(hidden));

			add_remark(chart, index, "gap", words);
		}
		hidden = 0;
		add_row(chart, index, outcome + (*outcome == ' '));
	}
}

static void add_head(struct chart *chart)
{
	for (size_t index = 0; index < chart->story.count; index++) {
		chart->actors |= BIT(chart->recording.program.items[index].actor);
		for (int actor = 0; actor < MAX_ACTORS; actor++)
			chart->actors |= chart->story.scenes[index].actors[actor] ? BIT(actor) : 0;
	}
	html(chart->out, "<thead><tr><th></th>");
	for_each_bit(actor, chart->actors)
		html(chart->out, "<th class=actor>t%d</th>", actor);
	for (size_t lane = 0; lane < chart->story.event_count; lane++)
		html(chart->out, "<th class=event>e%d</th>", event_name(chart, lane));
	html(chart->out, "<th></th><th class=time>%s</th></tr></thead>\n",
	     chart->has_trace ? "at \u00b5s" : "");
}

static void add_legend(const struct chart *chart)
{
	html(chart->out, "<p class=\"aside legend\">Tasks (t) and events (e), as they should be:");
	for (int condition = CONDITION_ACTIVE; condition < CONDITIONS; condition++)
		if (chart->drawn & 1U << condition)
			html(chart->out, " <span class=%s>%s%s%s</span>",
			     conditions[condition].class, conditions[condition].of_actor,
			     *conditions[condition].of_actor ? " or " : "",
			     conditions[condition].of_event);
	html(chart->out, "</p>\n");
	if (chart->story.events_left_out)
		html(chart->out, "<p class=aside>Events that have no line: %zu.</p>\n",
		     chart->story.events_left_out);
	if (!chart->has_trace)
		html(chart->out,
		     "<p class=aside>A crash leaves no trace, so this is the program. It "
		     "need not have run to its end.</p>\n");
}

void page_timeline(const struct saved_finding *finding, struct text *out)
{
	struct chart chart = {
		.has_trace = !starts_with(json_string_at(finding->entry, "oracle"), "kernel."),
		.failure = SIZE_MAX,
		.out = out,
	};
	struct error error;

	if (!load(&chart, finding, &error)) {
		html(out, "<p class=damage>No timeline: %s</p>\n", error.message);
		return;
	}
	if (json_at(finding->details, "failed_at"))
		chart.failure = json_count_at(finding->details, "failed_at");
	chart.cited = json_at(finding->details, "where");
	chart.story = story_of(&chart.recording.features, &chart.recording.program,
			       chart.has_trace ? &chart.recording.trace : NULL, chart.failure);
	html(out, "<h4>Timeline</h4>\n<div class=wide><table class=timeline>\n");
	add_head(&chart);
	add_rows(&chart);
	if (!chart.has_trace)
		add_remark(&chart, chart.story.count, "failed",
			   json_string_at(finding->entry, "title"));
	html(out, "</table></div>\n");
	add_legend(&chart);
	free(chart.story.scenes);
	recording_free(&chart.recording);
}
