#include "fuzzer/campaign/summary_text.h"

#include <inttypes.h>

#include "fuzzer/ledger/ledger.h"
#include "fuzzer/store/counters.h"
#include "replay/finding/kernel.h"
#include "replay/finding/privacy.h"
#include "replay/finding/report.h"
#include "replay/finding/symptom.h"

static void print_kernel(const char *heading, const json_t *kernel, struct text *out)
{
	if (!*json_string_at(kernel, "kernel"))
		return;
	text_add(out, "\n%-12s", heading);
	kernel_describe_json(kernel, out);
}

static void print_run(const json_t *summary, const struct options *options, struct text *out)
{
	print_kernel("kernel", summary, out);
	print_kernel("other", json_at(summary, "diff"), out);
	print_kernel("baseline", json_at(summary, "baseline"), out);
	if (json_flag_at(summary, "baseline.stored"))
		text_add(out, ": only its profile, from %s", options->baseline.kernel);
	if (!options->operand_count)
		text_add(out, "\nseed        %" PRIu64, options->seed);
	if (options->shards)
		text_add(out, ", shard %u of %u", options->shard, options->shards);
	text_add(out,
		 "\nprograms    %" PRIu64 " in %.1f s; jobs: %" PRIu64 ", boots: %" PRIu64 "\n",
		 json_count_at(summary, "programs"), json_seconds_at(summary, "seconds"),
		 json_count_at(summary, "jobs"), json_count_at(summary, "boots"));
	for_each_in_array(counter, counters)
		if (counter->heading && json_count_at(summary, counter->path))
			text_add(out, "%-12s%" PRIu64 " %s%s%s\n", counter->heading,
				 json_count_at(summary, counter->path), counter->skipped ?: "",
				 counter->skipped ? " " : "", counter->words);
}

static void print_checks(const json_t *summary, struct text *out)
{
	const char *name;
	json_t *count;
	int shown = 0;

	text_add(out, "calls       %" PRIu64 ", of which %.1f%% succeeded\n",
		 json_count_at(summary, "calls"),
		 100 * json_number_value(json_at(summary, "calls_succeeded_share")));
	text_add(out, "exact reads %" PRIu64 ", of which %.1f%% had one right answer\n",
		 json_count_at(summary, "exact_reads"),
		 100 * json_number_value(json_at(summary, "exact_reads_checked_share")));
	text_add(out, "claims      %" PRIu64, json_total(json_at(summary, "claims")));
	json_object_foreach(json_at(summary, "claims"), name, count)
		text_add(out, "%s%-18s%9" PRIu64, shown++ % 3 ? "   " : "\n  ", name,
			 json_count(count));
	text_add(out, "\nblind spots met, of those that `perfidy oracles` explains:");
	shown = 0;
	json_object_foreach(json_at(summary, "blind_spots"), name, count)
		if (json_count(count))
			text_add(out, "%s%-24s%7" PRIu64, shown++ % 3 ? "  " : "\n  ", name,
				 json_count(count));
	text_add(out, "%s\n", shown ? "" : " none");
}

static void print_feedback(const json_t *feedback, struct text *out)
{
	text_add(out, "reached     %" PRIu64 " model states",
		 json_count_at(feedback, "situations"));
	if (json_count_at(feedback, "edges"))
		text_add(out, ", %" PRIu64 " kernel blocks, %" PRIu64 " edges",
			 json_count_at(feedback, "blocks"), json_count_at(feedback, "edges"));
	text_add(out, "; engine: %s", json_string_at(feedback, "engine"));
	if (json_count_at(feedback, "corpus"))
		text_add(out, ", with a corpus of %" PRIu64, json_count_at(feedback, "corpus"));
	text_add(out, "\n");
}

static void print_machine(const json_t *summary, struct text *out)
{
	const json_t *hole = json_at(summary, "sampling_hole");

	for_each_item(skip, json_at(summary, "skipped")) {
		const char *feature = json_string_at(skip, "feature"),
			   *effect = json_string_at(skip, "effect");

		if (json_says(skip, "lacking_in", "host"))
			text_add(out, "skipped     --host leaves out %s (%s)\n", feature, effect);
		else
			text_add(out, "skipped     the %s lacks %s: %s\n",
				 json_string_at(skip, "lacking_in"), feature, effect);
	}
	if (json_is_object(hole))
		text_add(out,
			 "sampling    %" PRIu64 " us between samples, and %" PRIu64
			 " us (at most %" PRIu64 ") across "
			 "the install of a second event\n",
			 json_count_at(hole, "usual_gap_ns") / MICROSECOND,
			 json_count_at(hole, "install_gap_ns") / MICROSECOND,
			 json_count_at(hole, "longest_install_gap_ns") / MICROSECOND);
	else if (!json_flag_at(summary, "host"))
		text_add(out, "sampling    the hole could not be measured\n");
}

static void print_diff(const json_t *diff, struct text *out)
{
	const char *name, *lead = "compared    ";
	json_t *count;

	json_object_foreach(json_at(diff, "compared"), name, count) {
		text_add(out, "%s%s: %" PRIu64, lead, name, json_count(count));
		lead = ", ";
	}
	text_add(out, "\n");
	json_object_foreach(json_at(diff, "explained"), name, count)
		text_add(out, "explained   by %s, in %" PRIu64 " of the programs\n", name,
			 json_count(count));
}

static void print_answer(const json_t *summary, const json_t *entry, struct text *out)
{
	bool is_diff = json_is_object(json_at(summary, "diff"));

	if (json_says(entry, "label", label_words[LABEL_ALLOWED])) {
		text_add(out, "    the kernels differ, and neither breaks a promise\n");
	} else if (!json_says(entry, "label", label_words[LABEL_KNOWN]) &&
		   (is_diff || (json_at(summary, "baseline.arch") &&
				!json_flag_at(summary, "baseline.stored")))) {
		text_add(out, "    %s ",
			 json_flag_at(entry, "of_other_kernel")
				 ? "it is the other kernel's; the first"
				 : "the baseline");
		finding_print_answer(entry, out);
		text_add(out, is_diff || json_is_object(json_at(entry, "baseline"))
				      ? "\n"
				      : "; the same command does that\n");
	}
}

static void print_entry(const json_t *summary, const json_t *entry, const char *folder,
			struct text *out)
{
	bool is_confirmed = json_flag_at(entry, "confirmed");
	struct rate rate = json_rate_at(entry, is_confirmed ? "reproducer_rate" : "program_rate");

	text_add(out, "  %s/%s/%s\n    %s: %s\n", folder,
		 is_confirmed ? FINDINGS_SHELF : UNCONFIRMED_SHELF, json_string_at(entry, "name"),
		 is_confirmed ? json_string_at(entry, "label") : "seen once",
		 json_string_at(entry, "title"));
	if (json_flag_at(entry, "private"))
		text_add(out, "    private: " PRIVATE_REASON "\n");
	text_add(out, "    seen after %.1f s; operations: %" PRIu64 "; duplicates: %" PRIu64,
		 json_seconds_at(entry, "seconds_until_seen"), json_count_at(entry, "operations"),
		 json_count_at(entry, "duplicates"));
	if (json_count_at(entry, "alike"))
		text_add(out, ", and %" PRIu64 " alike", json_count_at(entry, "alike"));
	if (rate.runs || !is_confirmed)
		text_add(out, "; %s in %u of %u runs\n",
			 is_confirmed ? "repro.c showed it" : "back", rate.shown, rate.runs);
	else
		text_add(out, "; repro.c was not run\n");
	if (is_confirmed)
		print_answer(summary, entry, out);
	if (is_confirmed && !json_flag_at(entry, "minimized"))
		text_add(out, "    minimizing was cut short; perfidy %s carries it on\n",
			 oracle_named(json_string_at(entry, "oracle")) == NONE ? "diff"
									       : "minimize");
}

/* The new ones come last, where they are seen. */
static void print_shelf(const json_t *summary, const char *shelf, const char *folder,
			struct text *out)
{
	if (json_array_size(json_at(summary, shelf)))
		text_add(out, "%-12s%zu\n", shelf, json_array_size(json_at(summary, shelf)));
	for (enum label label = LABELS; label--;)
		for_each_item(entry, json_at(summary, shelf))
			if (json_says(entry, "label", label_words[label]))
				print_entry(summary, entry, folder, out);
}

void summary_print(const json_t *summary, const struct options *options,
		   const struct workspace *workspace, struct text *out)
{
	const char *folder = workspace_folder(workspace), *name;
	size_t pending = workspace_count(workspace, PENDING_SHELF),
	       variants = workspace_count(workspace, VARIANTS_SHELF);
	json_t *count;

	print_run(summary, options, out);
	if (json_is_object(json_at(summary, "diff"))) {
		print_diff(json_at(summary, "diff"), out);
	} else {
		print_checks(summary, out);
		print_feedback(json_at(summary, "feedback"), out);
		print_machine(summary, out);
	}
	json_object_foreach(json_at(summary, "known"), name, count)
		text_add(out, "known       %s, in %" PRIu64 " of the programs\n", name,
			 json_count(count));
	print_shelf(summary, UNCONFIRMED_SHELF, folder, out);
	print_shelf(summary, FINDINGS_SHELF, folder, out);
	if (pending)
		text_add(out, "pending     %zu in %s/" PENDING_SHELF ", not yet worked through\n",
			 pending, folder);
	if (variants)
		text_add(out,
			 "variants    %zu, counted with those findings; see %s/" VARIANTS_SHELF
			 "\n",
			 variants, folder);
	if (*json_string_at(summary, "until"))
		text_add(out, "until       %s: %s\n", json_string_at(summary, "until"),
			 json_string_value(json_at(summary, "until_found")) ?: "not found");
	text_add(out, "summary     %s/" SUMMARY_FILE "\n", folder);
}

static enum heading heading_of(const json_t *entry)
{
	if (json_says(entry, "label", label_words[LABEL_FIXED]))
		return json_says(entry, "baseline.answer", answer_words[ANSWER_PASSES])
			       ? HEADING_FIXED
			       : HEADING_NOT_CHECKED;
	return json_says(entry, "label", label_words[LABEL_NEW]) ? HEADING_NEW
								 : HEADING_ALREADY_THERE;
}

void summary_print_closing(const json_t *summary, const struct features *profile,
			   const struct closing *more, struct text *out)
{
	uint64_t unchecked = json_total(json_at(summary, "unfinished")) +
			     json_count_at(summary, "omitted_programs");
	AUTO_FREE char *programs = format("%" PRIu64 " of the programs", unchecked);
	AUTO(closing) closing = { 0 };
	struct symptom symptom;

	for_each_item(entry, json_at(summary, "findings"))
		if (!json_says(entry, "label", label_words[LABEL_ALLOWED]) &&
		    symptom_take(entry, &symptom))
			closing_add_symptom(&closing, heading_of(entry), &symptom, profile);
	for_each_item(fix, json_at(summary, "fixed"))
		if (bug_named(json_string_at(fix, "name")) == NONE)
			closing_add(&closing, HEADING_FIXED, json_string_at(fix, "title"), "");
	for_each_bug(bug)
		if (json_count_at(json_at(summary, "known"), known_bugs[bug]->name))
			closing_add(&closing, HEADING_ALREADY_THERE, known_bugs[bug]->name, NULL);
	if (unchecked)
		closing_add(&closing, HEADING_NOT_CHECKED, programs, "skipped, or unfinished");
	closing_merge(&closing, more);
	closing_add_profile(&closing, profile);
	text_add(out, "\n");
	closing_print(&closing, out);
}
