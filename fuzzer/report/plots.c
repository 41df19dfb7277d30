/* Coverage and rate over a campaign. Places are percentages, so that labels keep their size. */
#include <math.h>

#include "fuzzer/report/page.h"

enum {
	RATE_STEPS = 80, /* finer ones would show only noise */
	MOST_TIME_TICKS = 4,
};

struct plot_spec {
	const char *key, *heading;
	bool is_rate;
};

struct point {
	double seconds, value;
};

struct series {
	struct point *items;
	size_t count, capacity;
	double most;
};

static void add_point(struct series *series, double seconds, double value)
{
	*vector_add(series) = (struct point){ seconds, value };
	series->most = MAX(series->most, value);
}

static struct series series_of(const json_t *history, const struct plot_spec *spec, double length)
{
	struct series series = { 0 };
	struct point last = { 0 };

	if (!spec->is_rate)
		add_point(&series, 0, 0);
	for_each_item(moment, history) {
		struct point now = { json_seconds_at(moment, "seconds"),
				     (double)json_count_at(moment, spec->key) };
		double span = now.seconds - last.seconds;

		if (span <= 0 || now.seconds > length ||
		    (spec->is_rate && span < length / RATE_STEPS))
			continue;
		if (spec->is_rate) {
			double rate = MAX(now.value - last.value, 0) / span;

			add_point(&series, last.seconds, rate);
			add_point(&series, now.seconds, rate);
		} else {
			add_point(&series, now.seconds, now.value);
		}
		last = now;
	}
	return series;
}

/* The least number above `most` whose half is round too. */
static double round_ceiling(double most)
{
	static const double factors[] = { 1, 2, 3, 4, 6, 8 };
	double unit = pow(10, floor(log10(most)));

	for_each_in_array(factor, factors)
		if (*factor * unit >= most)
			return *factor * unit;
	return 10 * unit;
}

static double time_step(double length)
{
	static const double steps[] = {
		1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600
	};

	for_each_in_array(step, steps)
		if (length / *step < MOST_TIME_TICKS + 1)
			return *step;
	return 43200 * ceil(length / MOST_TIME_TICKS / 43200);
}

static void add_axes(double ceiling, double length, struct text *out)
{
	double step = time_step(length);

	for (int half = 0; half <= 2; half++) {
		double y = 100 - 50.0 * half;

		html(out, "<line class=grid x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/>", y, y);
		html(out, "<text x=\"-6\" y=\"%.1f%%\" dy=\"4\" text-anchor=\"end\">%s</text>\n", y,
		     spell_roughly(ceiling * half / 2).text);
	}
	for (int tick = 0; tick * step <= length; tick++)
		html(out,
		     "<text x=\"%.1f%%\" y=\"100%%\" dy=\"17\" text-anchor=\"middle\">%s</text>\n",
		     100 * tick * step / length, tick ? spell_duration(tick * step).text : "0");
}

static void add_points(const struct series *series, double ceiling, double length, struct text *out)
{
	for_each(point, series)
		html(out, " %.1f,%.1f", 1000 * point->seconds / length,
		     1000 - 1000 * point->value / ceiling);
}

static void add_curve(const struct series *series, double ceiling, double length, struct text *out)
{
	html(out, "<svg viewBox=\"0 0 1000 1000\" preserveAspectRatio=\"none\">\n");
	html(out, "<polygon points=\"0,1000");
	add_points(series, ceiling, length, out);
	html(out, " %.1f,1000\"/>\n<polyline points=\"",
	     1000 * series->items[series->count - 1].seconds / length);
	add_points(series, ceiling, length, out);
	html(out, "\"/>\n</svg>\n");
}

static void add_marks(const struct results *results, double length, struct text *out)
{
	for_each(finding, &results->findings) {
		double seconds = json_seconds_at(finding->entry, "seconds_until_seen");
		double x = 100 * MIN(seconds / length, 1);

		if (finding->standing == STANDING_NEW && seconds > 0)
			html(out,
			     "<line class=mark x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\">"
			     "<title>%s</title></line>\n",
			     x, x, json_string_at(finding->entry, "title"));
	}
}

static void add_plot(const struct results *results, const struct plot_spec *spec, double length,
		     struct text *out)
{
	AUTO_FREE struct series series =
		series_of(json_at(results->summary, "history"), spec, length);

	if (!series.count || series.most <= 0)
		return;

	double ceiling = round_ceiling(series.most);
	html(out, "<figure id=plot-%s><figcaption>%s</figcaption>\n", spec->key, spec->heading);
	html(out, "<svg width=\"100%%\" height=\"130\" role=img aria-label=\"%s: at most %s\">\n",
	     spec->heading, spell_roughly(series.most).text);
	add_axes(ceiling, length, out);
	add_curve(&series, ceiling, length, out);
	add_marks(results, length, out);
	html(out, "</svg></figure>\n");
}

void page_plots(const struct results *results, struct text *out)
{
	static const struct plot_spec specs[] = {
		{ "blocks", "Kernel blocks covered", false },
		{ "situations", "Model states reached", false },
		{ "programs", "Programs a second", true },
		{ "perf_calls", "Successful perf calls a second", true },
	};
	const json_t *history = json_at(results->summary, "history");
	const json_t *end = json_array_get(history, json_array_size(history) - 1);
	double length = json_seconds_at(end, "seconds");

	if (length < 0.001 || !json_count_at(end, "programs")) {
		html(out, "<p class=aside>There is no history to plot.</p>\n");
		return;
	}
	html(out, "<div class=plots>\n");
	for_each_in_array(spec, specs)
		add_plot(results, spec, length, out);
	html(out, "</div>\n<p class=aside>");
	if (results_count(results, STANDING_NEW))
		html(out, "A red line marks where a new finding was first met. ");
	if (!json_count_at(end, "blocks") && json_is_object(json_at(results->summary, "feedback")))
		html(out, "No kernel blocks were recorded: that takes CONFIG_KCOV. ");
	if (json_at(results->summary, "merged"))
		html(out, "The campaigns are lined up at their starts. Rates are their sum, and "
			  "coverage is that of the one in the lead.");
	html(out, "</p>\n");
}
