#include "fuzzer/campaign/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "fuzzer/ledger/ledger.h"
#include "fuzzer/store/summary_checked.h"

enum {
	LATELY = 10, /* seconds */
	BAR_WIDTH = 24,
	CELL_WIDTH = 26, /* an oracle's name and its count */
	CELL_GAP = 2,
	LINES_BEFORE_FINDINGS = 4,
	LINES_FOR_FINDINGS = 4, /* that the claims cannot take away */
};

struct clock_face status_clock(double seconds)
{
	unsigned whole = (unsigned)MIN(seconds, INT32_MAX);
	struct clock_face face;

	if (whole >= 3600)
		snprintf(face.text, sizeof(face.text), "%u:%02u:%02u", whole / 3600,
			 whole / 60 % 60, whole % 60);
	else
		snprintf(face.text, sizeof(face.text), "%u:%02u", whole / 60, whole % 60);
	return face;
}

/* In at most six columns. */
static void print_count(uint64_t count, struct text *out)
{
	const char *suffix = "kMGTPE";
	double scaled = (double)count / 1000;

	if (count < 100000) {
		text_add(out, "%" PRIu64, count);
		return;
	}
	for (; scaled >= 999.9; suffix++)
		scaled /= 1000;
	text_add(out, "%.1f%c", scaled, *suffix);
}

/* From a moment of the history on; for NULL, in all the time that it fuzzed. */
static double rate_since(const json_t *summary, const json_t *then)
{
	double seconds = json_seconds_at(summary, then ? "seconds" : "fuzzing_seconds") -
			 json_seconds_at(then, "seconds");

	return (double)(json_count_at(summary, "programs") - json_count_at(then, "programs")) /
	       MAX(seconds, 1);
}

static double recent_rate(const json_t *summary)
{
	const json_t *then = json_array_get(json_at(summary, "history"), 0);

	for_each_item(moment, json_at(summary, "history"))
		if (json_seconds_at(moment, "seconds") + LATELY <=
		    json_seconds_at(summary, "seconds"))
			then = moment;
	return rate_since(summary, then);
}

/* Towards whichever limit is nearer; negative without one. */
static double share_done(const struct status *status)
{
	const struct options *options = status->options;
	double share = -1;

	if (options->time)
		share = json_seconds_at(status->summary, "fuzzing_seconds") * SECOND /
			(double)options->time;
	if (options->programs)
		share = MAX(share, (double)json_count_at(status->summary, "programs") /
					   (double)options->programs);
	return MIN(share, 1);
}

static void print_outlook(const struct status *status, struct text *out)
{
	double share = share_done(status),
	       spent = json_seconds_at(status->summary, "fuzzing_seconds");

	if (share > 0 && status->is_fuzzing)
		text_add(out, ", %s left", status_clock(spent / share - spent).text);
	text_add(out, "%s%s\n", status->activity ? "  " : "", status->activity ?: "");
}

static void print_if_any(uint64_t count, const char *words, struct text *out)
{
	if (count)
		text_add(out, ", %" PRIu64 " %s", count, words);
}

static void print_counts(const json_t *summary, struct text *out)
{
	text_add(out, "%zu new, %zu known", summary_count_labelled(summary, "new"),
		 summary_count_labelled(summary, "known") +
			 json_object_size(json_at(summary, "known")));
	print_if_any(summary_count_labelled(summary, "already there"), "already there", out);
	print_if_any(json_array_size(json_at(summary, "fixed")), "fixed", out);
	print_if_any(json_array_size(json_at(summary, "unconfirmed")), "unconfirmed", out);
}

void status_print_line(const struct status *status, struct text *out)
{
	const json_t *summary = status->summary;

	text_add(out, "%s  %" PRIu64 " programs, %.0f/s  ",
		 status_clock(json_seconds_at(summary, "seconds")).text,
		 json_count_at(summary, "programs"), rate_since(summary, NULL));
	print_counts(summary, out);
	print_outlook(status, out);
}

static void print_progress(const struct status *status, struct window window, struct text *out)
{
	const json_t *summary = status->summary;
	int width = MIN(BAR_WIDTH, (int)window.columns / 4);
	double share = share_done(status);

	text_add(out, BOLD "progress" PLAIN "  ");
	if (share >= 0) {
		text_add(out, "[" GREEN);
		for (int i = 0; i < width; i++)
			text_add(out, "%s", i < (int)(share * width) ? "#" : PLAIN ".");
		text_add(out, PLAIN "] %d%%  ", (int)(share * 100));
	}
	text_add(out, "%s", status_clock(json_seconds_at(summary, "seconds")).text);
	print_outlook(status, out);
	text_add(out,
		 BOLD "programs" PLAIN "  %" PRIu64 ", %.0f/s now, %.0f/s in all; jobs: %" PRIu64
		      ", boots: %" PRIu64,
		 json_count_at(summary, "programs"), recent_rate(summary),
		 rate_since(summary, NULL), json_count_at(summary, "jobs"),
		 json_count_at(summary, "boots"));
	if (json_count_at(summary, "lost_guests"))
		text_add(out, ", lost: %" PRIu64, json_count_at(summary, "lost_guests"));
	text_add(out, "\n");
}

static void print_coverage(const json_t *feedback, struct text *out)
{
	text_add(out, BOLD "coverage" PLAIN "  %" PRIu64 " model states",
		 json_count_at(feedback, "situations"));
	print_if_any(json_count_at(feedback, "blocks"), "blocks", out);
	print_if_any(json_count_at(feedback, "edges"), "edges", out);
	print_if_any(json_count_at(feedback, "corpus"), "in the corpus", out);
	text_add(out, "\n");
}

/* New ones first. Returns the number of lines. */
static size_t print_findings(const json_t *summary, size_t room, struct text *out)
{
	size_t shown = 0;

	for (enum label label = 0; label < LABELS; label++) {
		for_each_item(entry, json_at(summary, "findings")) {
			if (!json_says(entry, "label", label_words[label]) || shown == room)
				continue;
			shown++;
			text_add(out, "  %s%s" PLAIN " %s x%" PRIu64 ": ",
				 label == LABEL_NEW ? RED : YELLOW, label_words[label],
				 json_string_at(entry, "name"),
				 1 + json_count_at(entry, "duplicates") +
					 json_count_at(entry, "alike"));
			text_add_plain(out, json_string_at(entry, "title"));
			text_add(out, "\n");
		}
	}
	return shown;
}

static size_t cells_on_a_line(struct window window)
{
	return MAX((window.columns - 1) / (CELL_WIDTH + CELL_GAP), 1U);
}

/* An area is all the oracles with one prefix. */
static json_t *claims_by_area(json_t *claims)
{
	json_t *areas = json_object(), *count;
	const char *name;

	json_object_foreach(claims, name, count) {
		size_t size = strcspn(name, ".");

		json_object_setn_new(areas, name, size,
				     field_number(json_count(json_object_getn(areas, name, size)) +
						  json_count(count)));
	}
	return areas;
}

static void print_claims(json_t *claims, struct window window, size_t room, struct text *out)
{
	size_t across = cells_on_a_line(window), shown = 0;
	json_t *cells = json_object_size(claims) > across * room ? claims_by_area(claims)
								 : json_incref(claims),
	       *count;
	const char *name;

	text_add(out, BOLD "claims" PLAIN "    ");
	print_count(json_total(claims), out);
	json_object_foreach(json_object_size(cells) > across * room ? NULL : cells, name, count) {
		AUTO(text) number = { 0 };

		print_count(json_count(count), &number);
		text_add(out, "%s%s%-*s%7s" PLAIN, shown++ % across ? "" : "\n",
			 json_count(count) ? "  " : "  " YELLOW, CELL_WIDTH - 7, name, number.data);
	}
	text_add(out, "\n");
	json_decref(cells);
}

void status_print_screen(const struct status *status, struct window window, struct text *out)
{
	/* Less the claims' heading, and the cursor's line. */
	size_t room = window.rows - MIN(window.rows, LINES_BEFORE_FINDINGS + 2U);
	size_t for_claims = (size_t)oracle_count() / cells_on_a_line(window) + 1;
	bool is_diff = json_is_object(json_at(status->summary, "diff"));

	print_progress(status, window, out);
	if (!status->is_fuzzing)
		return;
	if (!is_diff)
		print_coverage(json_at(status->summary, "feedback"), out);
	text_add(out, BOLD "findings" PLAIN "  ");
	print_counts(status->summary, out);
	text_add(out, "\n");
	room -= print_findings(status->summary,
			       MAX(room - MIN(room, for_claims), MIN(room, LINES_FOR_FINDINGS)),
			       out);
	if (!is_diff)
		print_claims(json_at(status->summary, "claims"), window, room, out);
}
