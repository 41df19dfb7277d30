/* What there is to say about a campaign as a whole, and about how often a finding shows. */
#include <string.h>

#include "base/prose.h"
#include "fuzzer/report/report.h"
#include "fuzzer/report/sources.h"
#include "fuzzer/store/summary_checked.h"
#include "replay/finding/kernel.h"
#include "replay/reproduce/failure.h"

struct phrase report_verdict(const struct results *results)
{
	size_t count = results_count(results, STANDING_NEW);
	const char *so_far = results->is_running ? " so far" : "";
	struct phrase phrase;

	if (count)
		snprintf(phrase.text, sizeof(phrase.text), "%zu new finding%s%s", count,
			 plural(count), so_far);
	else if (results->summary_is_damaged)
		snprintf(phrase.text, sizeof(phrase.text), "The summary cannot be read");
	else if (!json_count_at(results->summary, "programs"))
		snprintf(phrase.text, sizeof(phrase.text), "No program has run%s", so_far);
	else if (!summary_has_checked(results->summary, NULL))
		snprintf(phrase.text, sizeof(phrase.text), "Nothing was checked%s", so_far);
	else
		snprintf(phrase.text, sizeof(phrase.text), "No new findings%s", so_far);
	return phrase;
}

static void note_unasked(const struct results *results, struct notes *notes)
{
	size_t count = 0;

	for_each(finding, &results->findings)
		count += finding->standing == STANDING_NEW &&
			 !json_is_object(json_at(finding->entry, "baseline"));
	if (count && json_is_object(json_at(results->summary, "baseline")))
		note_add(notes, "baseline", "it has not been tried with %zu of the new findings",
			 count);
}

struct notes report_warnings(const struct results *results)
{
	const json_t *summary = results->summary, *sources = json_at(summary, "merged.sources");
	struct notes notes = { 0 };
	AUTO(text) why = { 0 };

	if (!results->trouble.length && !summary_has_checked(summary, &why))
		note_add(&notes, "not checked", "%s", why.data);
	if (results->trouble.length)
		note_add(&notes, "no summary", "%s; only the findings' folders were read",
			 text_string(&results->trouble));
	if (results->is_running)
		note_add(&notes, "running", "the campaign is still running");
	else if (!sources && !json_flag_at(summary, "finished") && !results->trouble.length)
		note_add(&notes, "unfinished",
			 "the campaign was killed after %s, or is running on another machine",
			 spell_duration(json_seconds_at(summary, "seconds")).text);
	if (*json_string_at(summary, "error"))
		note_add(&notes, "stopped", "%s", json_string_at(summary, "error"));
	sources_note_gaps(sources, &notes);
	note_unasked(results, &notes);
	for_each(finding, &results->findings)
		if (finding->damage.length)
			note_add(&notes, "damaged", "%s", text_string(&finding->damage));
	return notes;
}

enum mood report_mood(const struct results *results)
{
	AUTO(notes) warnings = report_warnings(results);
	bool is_whole = !warnings.count && json_count_at(results->summary, "programs");

	return results_count(results, STANDING_NEW) ? MOOD_BAD
	       : is_whole			    ? MOOD_GOOD
						    : MOOD_DOUBTFUL;
}

static void note_kernel(struct notes *notes, const char *label, const json_t *kernel)
{
	if (json_is_object(kernel))
		kernel_describe_json(kernel, note_add(notes, label, "%s", ""));
}

static void note_run(struct notes *notes, const json_t *summary)
{
	size_t sources = json_array_size(json_at(summary, "merged.sources"));
	uint64_t jobs = json_count_at(summary, "jobs"), resumes = json_count_at(summary, "resumes");
	struct text *run = note_add(notes, "run", "%s with %s job%s",
				    spell_duration(json_seconds_at(summary, "seconds")).text,
				    spell_count(jobs).text, plural(jobs));

	if (sources)
		text_add(run, ", merged from %zu campaign%s", sources, plural(sources));
	describe_share(summary, ", ", run);
	if (*json_string_at(summary, "feedback.engine"))
		text_add(run, ", %s engine", json_string_at(summary, "feedback.engine"));
	if (resumes)
		text_add(run, ", resumed %s", spell_times(resumes).text);
}

struct notes report_setting(const struct results *results)
{
	const json_t *summary = results->summary;
	const char *hunted = json_string_at(summary, "until");
	const char *caught = json_string_at(summary, "until_found");
	struct notes notes = { 0 };

	if (results->trouble.length)
		return notes;
	note_kernel(&notes, "kernel", summary);
	note_kernel(&notes, "baseline", json_at(summary, "baseline"));
	note_kernel(&notes, "other", json_at(summary, "diff"));
	note_run(&notes, summary);
	if (*hunted)
		note_add(&notes, "until", "%s: %s", hunted, *caught ? caught : "not found");
	return notes;
}

struct notes report_totals(const struct results *results)
{
	const json_t *summary = results->summary;
	const struct {
		const char *label;
		uint64_t count;
	} totals[] = {
		{ "programs", json_count_at(summary, "programs") },
		{ "perf calls", json_count_at(summary, "perf_calls_succeeded") },
		{ "claims", json_total(json_at(summary, "claims")) },
		{ "comparisons", json_total(json_at(summary, "diff.compared")) },
		{ "kernel blocks", json_count_at(summary, "feedback.blocks") },
		{ "model states", json_count_at(summary, "feedback.situations") },
		{ "boots", json_count_at(summary, "boots") },
	};
	struct notes notes = { 0 };

	for_each_in_array(total, totals)
		if (total->count)
			note_add(&notes, total->label, "%s", spell_count(total->count).text);
	return notes;
}

char *report_circumstances(const struct saved_finding *finding)
{
	static const char *const leads[] = { NULL, NULL, "", "", "", "after " };
	const char *part = json_string_at(finding->entry, "key");
	struct text words = { 0 };

	if (starts_with(json_string_at(finding->entry, "oracle"), "kernel.") ||
	    saved_is_private(finding))
		return NULL;
	for_each_in_array(lead, leads) {
		const char *end = strstr(part, KEY_JOINT) ?: part + strlen(part);

		if (*lead && end > part && *part != '-')
			text_add(&words, "%s%s%.*s", words.length ? ", " : "", *lead,
				 (int)(end - part), part);
		part = *end ? end + strlen(KEY_JOINT) : end;
	}
	return words.data;
}

static void note_rates(struct notes *notes, const json_t *entry)
{
	struct rate program = json_rate_at(entry, "program_rate");
	struct rate reproducer = json_rate_at(entry, "reproducer_rate");
	struct text *words = note_add(notes, "reproduces", "%s", "");

	if (program.runs)
		text_add(words, "the program in %u of %u runs", program.shown, program.runs);
	else
		text_add(words, "the program was not run again");
	if (reproducer.runs)
		text_add(words, ", repro.c in %u of %u", reproducer.shown, reproducer.runs);
	else
		text_add(words, "; repro.c was not run");
}

static void note_baseline(struct notes *notes, const json_t *entry)
{
	struct rate rate = json_rate_at(entry, "baseline");

	if (*json_string_at(entry, "baseline.reason"))
		note_add(notes, "baseline", "cannot tell: %s",
			 json_string_at(entry, "baseline.reason"));
	else if (rate.runs)
		note_add(notes, "baseline", "showed it in %u of %u runs", rate.shown, rate.runs);
}

struct notes report_evidence(const struct saved_finding *finding)
{
	const json_t *entry = finding->entry;
	uint64_t times = json_count_at(entry, "duplicates") + 1;
	uint64_t size = json_count_at(entry, "operations");
	uint64_t original = json_count_at(entry, "original_operations");
	uint64_t campaigns = json_count_at(entry, "campaigns");
	struct notes notes = { 0 };

	note_rates(&notes, entry);
	note_baseline(&notes, entry);

	struct text *words = note_add(&notes, "met", "%s", spell_times(times).text);
	if (campaigns)
		text_add(words, " in %s campaign%s", spell_count(campaigns).text,
			 plural(campaigns));
	if (json_at(entry, "seconds_until_seen"))
		text_add(words, ", %safter %s", times > 1 ? "first " : "",
			 spell_duration(json_seconds_at(entry, "seconds_until_seen")).text);
	if (json_count_at(entry, "alike"))
		text_add(words, "; %s more alike were not minimized",
			 spell_count(json_count_at(entry, "alike")).text);
	for_each_item(variant, finding->variants)
		note_add(&notes, "also as", "%s: %s (variants/%s)",
			 json_string_at(variant, "oracle"), json_string_at(variant, "title"),
			 json_string_at(variant, "name"));

	words = note_add(&notes, "size", "%s operation%s", spell_count(size).text, plural(size));
	if (original > size)
		text_add(words, ", down from %s", spell_count(original).text);
	if (!json_flag_at(entry, "minimized"))
		text_add(words, "; not fully minimized");
	return notes;
}
