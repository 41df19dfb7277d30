/* perfidy patch */
#include <stdio.h>

#include "base/interrupt.h"
#include "fuzzer/campaign/run.h"
#include "fuzzer/commands/commands.h"
#include "fuzzer/patch/answer.h"
#include "fuzzer/patch/changes.h"
#include "fuzzer/patch/outcomes.h"
#include "fuzzer/store/output.h"

#define USUAL_TIME (2 * 60 * SECOND)

struct review {
	struct options sides; /* with the patched kernel, and the base as its baseline */
	struct series series;
	struct changes changes;
	struct outcomes outcomes;
	struct campaign campaign;
	char *folder, *patched, *base;
};

static void review_free(struct review *review)
{
	series_free(&review->series);
	changes_free(&review->changes);
	outcomes_free(&review->outcomes);
	campaign_free(&review->campaign);
	free(review->folder);
	free(review->patched);
	free(review->base);
}

/* What is quickest to tell comes first. */
static bool prepare(struct review *review, const struct options *options, struct error *error)
{
	struct campaign *campaign = &review->campaign;
	const struct series *series = &review->series;
	AUTO(block_lines) lines = { 0 };

	if ((options->out && !output_is_free(options->out, OUTPUT_PATCH, error)) ||
	    !expected_load(&campaign->goal.known, options->known, options->known_count, error) ||
	    !series_load(&review->series, options, error) ||
	    !series_diff(series, &review->changes.diff, error) ||
	    !(review->patched = series_build(series, series->count - 1, error)) ||
	    !(review->base = series_build(series, 0, error)))
		return false;
	review->sides = *options;
	review->sides.operand_count = 0;
	review->sides.target.kernel = review->patched;
	review->sides.baseline.kernel = review->base;
	changes_parse(&review->changes);
	if (!(campaign->kernels.target = target_new(&review->sides.target, error)) ||
	    !block_lines_load(&lines, campaign->kernels.target, &review->changes.files, error))
		return false;
	campaign->focus = focus_new(&lines);
	changes_aim(&review->changes, campaign->focus);
	return (review->folder = output_create(options->out, OUTPUT_PATCH, error));
}

static enum exit_status run_corpus(struct review *review)
{
	AUTO_FREE char *out = format("%s/tests", review->folder);
	struct options options = review->sides;

	options.out = out;
	fprintf(stderr, "perfidy: running the corpus on both kernels\n");
	return outcomes_of_corpus(&review->outcomes, &options);
}

static enum exit_status run_campaign(struct review *review, const char *out)
{
	struct campaign *campaign = &review->campaign;

	campaign->options = review->sides;
	campaign->options.out = out;
	campaign->options.time = review->sides.time ?: USUAL_TIME;
	campaign->is_a_part = true;
	return campaign_run(campaign);
}

static enum exit_status decide(json_t *answer, bool has_run_whole)
{
	const json_t *lines = json_at(answer, "lines");
	bool is_broken = json_array_size(json_at(answer, heading_words[HEADING_NEW])) ||
			 json_array_size(json_at(answer, heading_words[HEADING_BACK]));
	bool is_untested = json_array_size(lines) &&
			   !json_count_saying(lines, "state", line_state_words[LINE_REACHED]);
	enum exit_status status = is_broken			  ? STATUS_FINDING
				  : is_untested || !has_run_whole ? STATUS_NO_TARGET
								  : STATUS_CLEAN;

	field_put(answer, "status", field_number(status));
	field_put(answer, "verdict",
		  field_string(is_broken	? "The change breaks something."
			       : !has_run_whole ? "Not tested: the run was cut short."
			       : is_untested ? "Not tested: no changed line is known to have run."
					     : "Nothing new was found."));
	return status;
}

static json_t *describe(const struct review *review, const json_t *summary)
{
	json_t *answer = json_pack("{s:i, s:[]}", "version", ANSWER_VERSION, "patches");

	field_put(answer, "base", field_string(review->series.items[0].subject));
	for (size_t step = 1; step < review->series.count; step++)
		json_array_append_new(json_at(answer, "patches"),
				      field_string(review->series.items[step].subject));
	field_put(answer, "kernel", field_string(json_string_at(summary, "kernel")));
	field_put(answer, "arch", field_string(review->campaign.kernels.target->arch));
	field_put(answer, "tests", field_number(review->outcomes.tests_run));
	field_put(answer, "skipped_tests", field_number(review->outcomes.tests_skipped));
	field_put(answer, "programs", field_number(json_count_at(summary, "programs")));
	field_put(answer, "unconfirmed",
		  field_number(json_array_size(json_at(summary, UNCONFIRMED_SHELF))));
	outcomes_describe(&review->outcomes, review->folder, answer);
	return answer;
}

enum exit_status command_patch(const struct options *options)
{
	AUTO(review) review = { 0 };
	AUTO(text) screen = { 0 };
	struct error error;

	if (!prepare(&review, options, &error))
		return error_report(&error);

	AUTO_FREE char *out = format("%s/campaign", review.folder);
	enum exit_status tested = run_corpus(&review);
	enum exit_status fuzzed = tested <= STATUS_FINDING ? run_campaign(&review, out) : tested;
	json_auto_t *summary = outcomes_of_campaign(&review.outcomes, out);

	outcomes_blame(&review.outcomes, &review.series, &review.sides);

	json_auto_t *answer = describe(&review, summary);
	json_t *lines =
		changes_describe(&review.changes, review.campaign.focus, review.folder, &error);
	if (!lines)
		return error_report(&error);
	field_put(answer, "lines", lines);

	enum exit_status status = decide(answer, !tested && !fuzzed && !interrupted());
	answer_print_screen(answer, review.folder, &screen);
	printf("\n%s", screen.data);
	return answer_save(answer, review.folder, &error) ? status : error_report(&error);
}
