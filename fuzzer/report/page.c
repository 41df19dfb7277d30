/* report.html, from top to bottom. It has no script, and loads nothing. */
#include "fuzzer/report/page.h"

#include <math.h>

#include "base/embed.h"
#include "fuzzer/report/sources.h"
#include "oracles/verdict.h"
#include "replay/reproduce/failure.h"

EMBED(report_style, "fuzzer/report/report.css");

struct page {
	const struct results *results;
	struct text contents, body;
};

static void open_section(struct page *page, const char *id, const char *heading, size_t count,
			 const char *meaning)
{
	html(&page->contents, "<a href=\"#%s\">%s", id, heading);
	html(&page->body, "<section id=%s><h2>%s", id, heading);
	if (count) {
		html(&page->contents, " <b>%zu</b>", count);
		html(&page->body, " <small>%zu</small>", count);
	}
	html(&page->contents, "</a>\n");
	html(&page->body, "</h2>\n");
	if (*meaning)
		html(&page->body, "<p class=aside>%s</p>\n", meaning);
}

static void close_section(struct page *page)
{
	html(&page->body, "</section>\n");
}

static void add_index(const struct results *results, struct text *out)
{
	html(out, "<ol class=index>\n");
	for (size_t i = 0; i < results_count(results, STANDING_NEW); i++) {
		html(out, "<li><a href=\"#finding-%zu\">", i + 1);
		page_title(&results->findings.items[i], out);
		html(out, "</a></li>\n");
	}
	html(out, "</ol>\n");
}

static void add_known_bugs(const json_t *known, struct text *out)
{
	AUTO_FREE struct ranking bugs = report_ranking(known);

	html(out, "<div class=columns>\n");
	for_each(bug, &bugs) {
		int index = bug_named(bug->name);

		html(out,
		     "<details class=bug><summary><code>%s</code> <span class=count>%s program%s",
		     bug->name, spell_count(bug->count).text, plural(bug->count));
		html(out, "</span></summary>\n");
		if (index != NONE)
			html(out, "<p>%s</p><p class=aside>Cause: %s</p>\n",
			     known_bugs[index]->symptom, known_bugs[index]->cause);
		html(out, "</details>\n");
	}
	html(out, "</div>\n");
}

static void add_findings(struct page *page, enum standing standing, const char *id)
{
	const struct results *results = page->results;
	const struct standing_spec *spec = &standing_specs[standing];
	const json_t *bugs = standing == STANDING_KNOWN ? json_at(results->summary, "known") : NULL;
	size_t count = results_count(results, standing) + json_object_size(bugs);

	if (!count)
		return;
	open_section(page, id, spec->heading, count, spec->meaning);
	if (standing == STANDING_NEW && count > 1)
		add_index(results, &page->body);
	for_each(finding, &results->findings)
		if (finding->standing == standing)
			page_finding(finding, (size_t)(finding - results->findings.items) + 1,
				     &page->body);
	if (json_object_size(bugs))
		add_known_bugs(bugs, &page->body);
	close_section(page);
}

static void add_fixed(struct page *page)
{
	const json_t *fixed = json_at(page->results->summary, "fixed");

	if (!json_array_size(fixed))
		return;
	open_section(page, "fixed", "Fixed", json_array_size(fixed),
		     "The baseline kernel shows these, and this one does not.");
	html(&page->body, "<ul>\n");
	for_each_item(bug, fixed)
		html(&page->body, "<li><code>%s</code> %s</li>\n", json_string_at(bug, "name"),
		     json_string_at(bug, "title"));
	html(&page->body, "</ul>\n");
	close_section(page);
}

static void add_bars(struct page *page, const char *id, const char *heading, const json_t *counts)
{
	if (!json_total(counts))
		return;

	AUTO_FREE struct ranking ranking = report_ranking(counts);
	double longest = log1p((double)ranking.items[0].count);

	open_section(page, id, heading, 0, "The bars are to a logarithmic scale.");
	html(&page->body, "<div class=columns>\n");
	for_each(item, &ranking) {
		int oracle = oracle_named(item->name);

		html(&page->body, "<div class=\"bar%s\" title=\"%s\"><code>%s</code>",
		     item->count ? "" : " silent",
		     oracle == NONE ? "" : oracle_promise(oracle)->promise, item->name);
		html(&page->body, "<span><i style=\"width:%.1f%%\"></i></span><b>%s</b></div>\n",
		     100 * log1p((double)item->count) / longest, spell_count(item->count).text);
	}
	html(&page->body, "</div>\n");
	close_section(page);
}

static void add_skips(struct page *page)
{
	struct notes skips = report_skips(page->results);

	if (!skips.count)
		return;
	open_section(page, "skipped", "Skipped", 0, "");
	html_notes(&page->body, "facts", skips);
	close_section(page);
}

static void add_sources(struct page *page)
{
	const json_t *sources = json_at(page->results->summary, "merged.sources");

	if (!json_array_size(sources))
		return;
	open_section(page, "campaigns", "Campaigns", json_array_size(sources), "");
	html(&page->body, "<div class=wide><table class=sources><thead><tr><th>folder</th>"
			  "<th>share</th><th>time</th><th>programs</th><th>new</th><th></th></tr>"
			  "</thead>\n");
	for_each_item(source, sources) {
		AUTO(text) share = { 0 };

		describe_share(source, "", &share);
		html(&page->body,
		     "<tr><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
		     json_string_at(source, "folder"), text_string(&share),
		     spell_duration(json_seconds_at(source, "seconds")).text,
		     spell_count(json_count_at(source, "programs")).text,
		     spell_count(json_count_at(source, "new")).text,
		     *json_string_at(source, "error")	? "stopped"
		     : json_flag_at(source, "finished") ? "finished"
							: "unfinished");
	}
	html(&page->body, "</table></div>\n");
	close_section(page);
}

static void add_sections(struct page *page)
{
	const json_t *summary = page->results->summary;

	add_findings(page, STANDING_NEW, "new");
	add_findings(page, STANDING_ALREADY_THERE, "already-there");
	add_findings(page, STANDING_KNOWN, "known");
	add_fixed(page);
	add_findings(page, STANDING_FIXED, "fixed-findings");
	add_findings(page, STANDING_ALLOWED, "allowed");
	add_findings(page, STANDING_UNCONFIRMED, "unconfirmed");
	add_findings(page, STANDING_PENDING, "pending");
	open_section(page, "progress", "Coverage and rate", 0, "");
	page_plots(page->results, &page->body);
	close_section(page);
	add_bars(page, "claims", "Claims by oracle", json_at(summary, "claims"));
	add_bars(page, "compared", "Comparisons", json_at(summary, "diff.compared"));
	add_skips(page);
	add_sources(page);
}

void page_begin(const char *verdict, const char *kernel, struct text *out)
{
	html(out,
	     PAGE_OPENING "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n");
	html(out, "<title>%s - perfidy %s</title>\n<style>\n", verdict, kernel);
	text_add(out, "%s</style></head>\n", report_style);
}

void report_page(const struct results *results, struct text *out)
{
	static const char *const moods[] = {
		[MOOD_GOOD] = "good", [MOOD_DOUBTFUL] = "doubtful", [MOOD_BAD] = "bad"
	};
	struct page page = { .results = results };

	add_sections(&page);
	page_begin(report_verdict(results).text, json_string_at(results->summary, "kernel"), out);
	html(out, "<body><header><p class=aside><b>perfidy</b> report on %s</p>\n",
	     results->folder);
	html(out, "<h1 class=%s>%s</h1>\n", moods[report_mood(results)],
	     report_verdict(results).text);
	html_notes(out, "facts warnings", report_warnings(results));
	html_notes(out, "facts", report_setting(results));
	html_notes(out, "totals", report_totals(results));
	text_add(out, "<nav>\n%s</nav></header>\n<main>\n%s</main></body></html>\n",
		 text_string(&page.contents), text_string(&page.body));
	text_free(&page.contents);
	text_free(&page.body);
}
