/* The closing summary, for people. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "fuzzer/campaign/campaign.h"
#include "replay/finding/privacy.h"

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static double in_units(uint64_t time, uint64_t unit)
{
	return (double)time / (double)unit;
}

static void print_run(const struct campaign *campaign, struct text *out)
{
	const uint64_t *endings = campaign->endings;

	text_add(out, "\nkernel      ");
	kernel_describe(&campaign->features, campaign->target, out);
	if (campaign->other_target) {
		text_add(out, "\nother       ");
		kernel_describe(&campaign->diff.other_features, campaign->other_target, out);
	}
	if (campaign->baseline.target && campaign->baseline.features.release[0]) {
		text_add(out, "\nbaseline    ");
		kernel_describe(&campaign->baseline.features, campaign->baseline.target, out);
	}
	if (campaign->baseline.stored.summary) {
		text_add(out, "\nbaseline    the profile of ");
		text_add_plain(out, campaign->baseline.stored.features.release);
		text_add(out, " in %s", campaign->options->baseline.kernel);
	}
	if (!campaign->given)
		text_add(out, "\nseed        %" PRIu64, campaign->options->seed);
	if (campaign->options->shards)
		text_add(out, ", shard %u of %u", campaign->options->shard,
			 campaign->options->shards);
	text_add(out, "\nprograms    %" PRIu64 " in %.1f s; jobs: %u, boots: %" PRIu64 "\n",
		 campaign->programs, in_units(campaign_age(campaign), SECOND), campaign->jobs,
		 campaign->boots);
	if (campaign->untuned_programs)
		text_add(out, "settings    the kernel's own for %" PRIu64 " of those programs\n",
			 campaign->untuned_programs);
	if (campaign->resumes)
		text_add(out, "resumes     %" PRIu64 "\n", campaign->resumes);
	if (endings[ENDING_TIME_LIMIT] || endings[ENDING_ABANDONED] || campaign->lost_programs)
		text_add(out,
			 "unfinished  %" PRIu64 " out of time, %" PRIu64 " abandoned, %" PRIu64
			 " lost with their guest\n",
			 endings[ENDING_TIME_LIMIT], endings[ENDING_ABANDONED],
			 campaign->lost_programs);
	if (campaign->shortened_programs)
		text_add(out,
			 "shortened   %" PRIu64 " programs, to avoid a crash that kept coming\n",
			 campaign->shortened_programs);
	if (campaign->lost_guests)
		text_add(out, "lost guests %" PRIu64 "; their consoles are in %s/lost\n",
			 campaign->lost_guests, campaign->folder);
}

static void print_checks(const struct campaign *campaign, struct text *out)
{
	const struct tally *tally = &campaign->tally;
	int shown = 0;

	text_add(out, "calls       %" PRIu64 ", of which %.1f%% succeeded\n", tally->calls,
		 percent(tally->calls - tally->failed_calls, tally->calls));
	text_add(out, "exact reads %" PRIu64 ", of which %.1f%% had one right answer\n",
		 tally->exact_reads, percent(tally->exact_reads_checked, tally->exact_reads));
	text_add(out, "claims      %" PRIu64, campaign_totals(campaign).of[TOTAL_CLAIMS]);
	for (int oracle = 0; oracle < oracle_count(); oracle++)
		if (oracle_applies(oracle, &campaign->features))
			text_add(out, "%s%-18s%9" PRIu64, shown++ % 3 ? "   " : "\n  ",
				 oracle_promise(oracle)->name, tally->claims[oracle]);
	text_add(out, "\n");
}

static void print_blind_spots(const struct tally *tally, struct text *out)
{
	int shown = 0;

	text_add(out, "blind spots met, of those that `perfidy oracles` explains:");
	for (int spot = 0; spot < BLIND_SPOT_COUNT; spot++)
		if (tally->blind[spot])
			text_add(out, "%s%-24s%7" PRIu64, shown++ % 3 ? "  " : "\n  ",
				 blind_spots[spot].name, tally->blind[spot]);
	text_add(out, "%s\n", shown ? "" : " none");
}

static void print_feedback(const struct campaign *campaign, struct text *out)
{
	const struct reach *reach = &campaign->reach;

	text_add(out, "reached     %" PRIu64 " model states", reach->situations);
	if (reach->edges)
		text_add(out, ", %zu kernel blocks, %" PRIu64 " edges", reach->blocks.count,
			 reach->edges);
	text_add(out, "; engine: %s", campaign->options->engine->name);
	if (campaign->corpus.count)
		text_add(out, ", with a corpus of %zu", campaign->corpus.count);
	text_add(out, "\n");
}

static void print_machine(const struct campaign *campaign, struct text *out)
{
	const struct hole *hole = &campaign->hole;

	for_each_bit(omission, campaign->features.host_omits)
		text_add(out, "skipped     --host leaves out %s (%s)\n",
			 omission_specs[omission].name, omission_specs[omission].reason);
	for_each_bit(feature, features_lacking(&campaign->features)) {
		const struct feature_spec *spec = &feature_specs[feature];

		text_add(out, "skipped     the %s lacks %s: %s\n",
			 spec->is_emulator_bug ? "emulator" : "kernel", spec->name, spec->without);
	}
	if (hole->installs)
		text_add(out,
			 "sampling    %.0f us between samples, and %.0f us (at most %.0f) across "
			 "the install of a second event\n",
			 in_units(hole->usual_gap, MICROSECOND),
			 in_units(hole->install_gap, MICROSECOND),
			 in_units(hole->longest_gap, MICROSECOND));
	else if (!omits(&campaign->features, OMIT_CPU_WIDE))
		text_add(out, "sampling    the hole could not be measured\n");
}

static void print_diff(const struct campaign *campaign, struct text *out)
{
	const struct diff_tally *tally = &campaign->diff;

	for (int topic = 0; topic < TOPICS; topic++)
		text_add(out, "%s%s: %" PRIu64, topic ? ", " : "compared    ", topic_names[topic],
			 tally->compared[topic]);
	text_add(out, "\n");
	for_each(explanation, &tally->explained)
		text_add(out, "explained   by %s, in %" PRIu64 " of the programs\n",
			 explanation->feature, explanation->programs);
	if (tally->unsteady)
		text_add(out,
			 "unsteady    %" PRIu64
			 " differences were gone at the next runs; see %s/aside\n",
			 tally->unsteady, campaign->folder);
	if (tally->shared_crashes)
		text_add(out, "crashes     %" PRIu64 " on both kernels alike; see %s/aside\n",
			 tally->shared_crashes, campaign->folder);
}

static void print_answer(const struct campaign *campaign, const struct entry *entry,
			 struct text *out)
{
	bool is_owed = entry->answer.kind == ANSWER_UNASKED && campaign_can_resume(campaign);

	text_add(out, "    %s ",
		 entry->is_of_other ? "it is the other kernel's; the first" : "the baseline");
	answer_print(&entry->answer, out);
	text_add(out, is_owed ? "; the same command does that\n" : "\n");
}

static void print_entry(const struct campaign *campaign, const struct entry *entry,
			struct text *out)
{
	text_add(out, "  %s/%s/%s\n    %s: %s\n", campaign->folder, entry_shelf(entry), entry->name,
		 entry->is_confirmed ? label_words[entry_label(entry)] : "seen once",
		 entry->symptom.title);
	if (entry->is_private)
		text_add(out, "    private: " PRIVATE_REASON "\n");
	text_add(out, "    seen after %.1f s; operations: %zu; duplicates: %" PRIu64,
		 in_units(entry->seen_after, SECOND), entry->operations, entry->duplicates);
	if (entry->alike)
		text_add(out, ", and %" PRIu64 " alike", entry->alike);
	if (!entry->is_confirmed)
		text_add(out, "; back in %u of %u runs\n", entry->rate.shown, entry->rate.runs);
	else if (entry->reproducer_rate.runs)
		text_add(out, "; repro.c showed it in %u of %u runs\n",
			 entry->reproducer_rate.shown, entry->reproducer_rate.runs);
	else
		text_add(out, "; repro.c was not run\n");
	if (entry_label(entry) == LABEL_ALLOWED)
		text_add(out, "    the kernels differ, and neither breaks a promise\n");
	else if ((campaign->baseline.target || campaign->other_target) && entry->is_confirmed &&
		 !entry->is_expected)
		print_answer(campaign, entry, out);
	if (entry->is_confirmed && !entry->is_minimized)
		text_add(out, "    minimizing was cut short; perfidy %s carries it on\n",
			 symptom_is_difference(&entry->symptom) ? "diff" : "minimize");
}

static void print_variants(const struct campaign *campaign, struct text *out)
{
	size_t count = 0;

	for_each(key, &campaign->ledger.keys)
		count += key->is_variant;
	if (count)
		text_add(out,
			 "variants    %zu, counted with those findings; see %s/" VARIANTS_SHELF
			 "\n",
			 count, campaign->folder);
}

static void print_unconfirmed(const struct campaign *campaign, struct text *out)
{
	if (ledger_count(&campaign->ledger, false))
		text_add(out, "unconfirmed %zu\n", ledger_count(&campaign->ledger, false));
	for_each(entry, &campaign->ledger.entries)
		if (!entry->is_confirmed)
			print_entry(campaign, entry, out);
}

/* The new ones come last, where they are seen. */
static void print_findings(const struct campaign *campaign, struct text *out)
{
	if (ledger_count(&campaign->ledger, true))
		text_add(out, "findings    %zu\n", ledger_count(&campaign->ledger, true));
	for (enum label label = LABELS; label--;)
		for_each(entry, &campaign->ledger.entries)
			if (entry->is_confirmed && entry_label(entry) == label)
				print_entry(campaign, entry, out);
}

static void print_pending(const struct campaign *campaign, struct text *out)
{
	char *shelf = format("%s/" PENDING_SHELF, campaign->folder);
	struct paths paths = folder_paths(shelf);

	if (paths.count)
		text_add(out, "pending     %zu in %s, not yet worked through\n", paths.count,
			 shelf);
	paths_free(&paths);
	free(shelf);
}

void summary_print(const struct campaign *campaign, struct text *out)
{
	print_run(campaign, out);
	if (campaign->other_target) {
		print_diff(campaign, out);
	} else {
		print_checks(campaign, out);
		print_blind_spots(&campaign->tally, out);
		print_feedback(campaign, out);
		print_machine(campaign, out);
	}
	for_each_bug(bug)
		if (campaign->known[bug].programs)
			text_add(out, "known       %s, in %" PRIu64 " of the programs\n",
				 known_bugs[bug]->name, campaign->known[bug].programs);
	print_unconfirmed(campaign, out);
	print_findings(campaign, out);
	print_pending(campaign, out);
	print_variants(campaign, out);
	if (campaign->ledger.untriaged)
		text_add(out, "untriaged   %" PRIu64 " more failures were only counted\n",
			 campaign->ledger.untriaged);
	if (campaign->hunted)
		text_add(out, "until       %s: %s\n", campaign->hunted,
			 campaign_catch(campaign) ? campaign_catch(campaign)->name : "not found");
	text_add(out, "summary     %s/summary.json\n", campaign->folder);
}

static void close_entry(const struct campaign *campaign, const struct entry *entry,
			struct closing *closing)
{
	enum label label = entry_label(entry);
	enum heading heading = label == LABEL_NEW ? HEADING_NEW : HEADING_ALREADY_THERE;

	if (label == LABEL_FIXED)
		heading = entry->answer.kind == ANSWER_PASSES ? HEADING_FIXED : HEADING_NOT_CHECKED;
	if (entry->is_confirmed && label != LABEL_ALLOWED)
		closing_add_symptom(closing, heading, &entry->symptom, &campaign->features);
}

void summary_print_closing(const struct campaign *campaign, struct text *out)
{
	uint64_t unfinished = campaign->endings[ENDING_TIME_LIMIT] +
			      campaign->endings[ENDING_ABANDONED] + campaign->lost_programs;
	char *programs =
		format("%" PRIu64 " of the programs", unfinished + campaign->omitted_programs);
	struct closing closing = { 0 };

	for_each(entry, &campaign->ledger.entries)
		close_entry(campaign, entry, &closing);
	for_each(fix, &campaign->baseline.fixes)
		if (bug_named(fix->name) == NONE)
			closing_add(&closing, HEADING_FIXED, fix->title, "");
	for_each_bug(bug)
		if (campaign->known[bug].programs)
			closing_add(&closing, HEADING_ALREADY_THERE, known_bugs[bug]->name, NULL);
	if (unfinished || campaign->omitted_programs)
		closing_add(&closing, HEADING_NOT_CHECKED, programs, "skipped, or unfinished");
	closing_merge(&closing, &campaign->diff.shared);
	closing_add_profile(&closing, &campaign->features);
	text_add(out, "\n");
	closing_print(&closing, out);
	closing_free(&closing);
	free(programs);
}
