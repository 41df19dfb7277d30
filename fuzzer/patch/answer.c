#include "fuzzer/patch/answer.h"

#include <inttypes.h>
#include <string.h>

#include "fuzzer/patch/changes.h"
#include "fuzzer/profile/closing.h"
#include "fuzzer/report/page.h"

enum {
	OUTCOMES_ON_SCREEN = 3, /* of each heading */
	LINES_ON_SCREEN = 6,
	LINES_IN_REPLY = 40,
	LABEL_WIDTH = 14,
};

struct view {
	const json_t *answer;
	const char *folder;
	bool is_screen; /* only this names local files */
	struct text *out;
};

/* The label is words, or an indent. */
static PRINTF_LIKE(3) void add_line(const struct view *view, const char *label, const char *pattern,
				    ...)
{
	AUTO(text) visible = { 0 };
	va_list arguments;

	va_start(arguments, pattern);
	AUTO_FREE char *words = format_list(pattern, arguments);
	va_end(arguments);
	prose_add_visible(&visible, words, strlen(words), UNICODE_LINE);
	text_add(view->out, "%-*s", *label > ' ' ? LABEL_WIDTH : 0, label);
	prose_add_wrapped(view->out, text_string(&visible),
			  *label > ' ' ? LABEL_WIDTH : strlen(label) + 2);
}

static char *blame_of(const json_t *answer, const json_t *outcome)
{
	const json_t *patches = json_at(answer, "patches");
	uint64_t first = json_count_at(outcome, "first_patch"),
		 last = json_count_at(outcome, "last_patch");

	return first == last ? format("patch %" PRIu64 "/%zu: %s", last, json_array_size(patches),
				      json_string_value(json_array_get(patches, last - 1)))
			     : format("one of patches %" PRIu64 " to %" PRIu64, first, last);
}

/* A rare failure may be one that the base has too. */
static void add_doubt(const struct view *view, const json_t *outcome)
{
	uint64_t shown = json_count_at(outcome, "program_rate.shown"),
		 runs = json_count_at(outcome, "program_rate.runs");

	if (shown < runs)
		add_line(view, "    ",
			 "in %" PRIu64 " of %" PRIu64 " runs, and in none of %" PRIu64
			 " on the base",
			 shown, runs, json_count_at(outcome, "baseline.runs"));
	if (*json_string_at(outcome, "baseline.reason"))
		add_line(view, "    ", "the base cannot tell: %s",
			 json_string_at(outcome, "baseline.reason"));
}

static void add_outcomes(const struct view *view, enum heading heading, size_t most)
{
	const json_t *list = json_at(view->answer, heading_words[heading]);
	size_t count = json_array_size(list);

	add_line(view, heading_words[heading], "%zu", count);
	for (size_t i = 0; i < MIN(count, most); i++) {
		const json_t *outcome = json_array_get(list, i);
		AUTO_FREE char *blame = blame_of(view->answer, outcome);

		add_line(view, "  ", "%s%s", json_string_at(outcome, "title"),
			 json_flag_at(outcome, "private") ? " (private)" : "");
		add_line(view, "    ", "by %s", blame);
		add_doubt(view, outcome);
		if (json_at(outcome, "test"))
			add_line(view, "    ", "shown by the test %s",
				 json_string_at(outcome, "test"));
		else if (view->is_screen)
			add_line(view, "    ", "%s/%s", view->folder,
				 json_string_at(outcome, "finding"));
	}
	if (count > most)
		add_line(view, "  ", "and %zu more", count - most);
}

static void add_lines(const struct view *view, size_t most)
{
	const json_t *lines = json_at(view->answer, "lines");
	AUTO(text) counts = { 0 };
	size_t shown = 0;

	for (int state = LINE_STATES; state--;)
		if (json_count_saying(lines, "state", line_state_words[state]))
			text_add(&counts, "%s%zu %s", counts.length ? ", " : ": ",
				 json_count_saying(lines, "state", line_state_words[state]),
				 line_state_words[state]);
	add_line(view, "lines of code", "%zu%s", json_array_size(lines), text_string(&counts));
	for_each_in_array(word, line_state_words) {
		for_each_item(line, lines) {
			if (!json_says(line, "state", *word) || shown++ >= most)
				continue;

			bool names_program = view->is_screen && *json_string_at(line, "program");
			add_line(view, "  ", "%s:%" PRIu64 "%s: %s%s%s",
				 json_string_at(line, "file"), json_count_at(line, "line"),
				 json_flag_at(line, "removed") ? " (removed)" : "", *word,
				 names_program ? " by " : "",
				 names_program ? json_string_at(line, "program") : "");
		}
	}
	if (shown > most)
		add_line(view, "  ", "and %zu more", shown - most);
}

static void add_text(const struct view *view, size_t most_outcomes, size_t most_lines)
{
	const json_t *answer = view->answer;
	size_t patches = json_array_size(json_at(answer, "patches"));

	add_line(view, "tested", "%zu patch%s on \"%s\"", patches, patches == 1 ? "" : "es",
		 json_string_at(answer, "base"));
	add_line(view, "kernel", "%s%s%s", json_string_at(answer, "kernel"),
		 *json_string_at(answer, "kernel") ? ", " : "", json_string_at(answer, "arch"));
	add_line(view, "ran",
		 "%" PRIu64 " tests on both kernels (%" PRIu64 " skipped), and %s aimed programs",
		 json_count_at(answer, "tests"), json_count_at(answer, "skipped_tests"),
		 spell_count(json_count_at(answer, "programs")).text);
	for (enum heading heading = 0; heading <= HEADING_FIXED; heading++)
		add_outcomes(view, heading, most_outcomes);
	if (json_count_at(answer, "unconfirmed"))
		add_line(view, "unconfirmed", "%" PRIu64 ", which did not come back",
			 json_count_at(answer, "unconfirmed"));
	add_lines(view, most_lines);
	add_line(view, "verdict", "%s", json_string_at(answer, "verdict"));
}

void answer_print_screen(const json_t *answer, const char *folder, struct text *out)
{
	const struct view view = { answer, folder, true, out };

	add_text(&view, OUTCOMES_ON_SCREEN, LINES_ON_SCREEN);
	add_line(&view, "all of it in", "%s: patch.html, reply.txt, " ANSWER_FILE, folder);
}

static void add_reproducers(const struct view *view, enum heading heading)
{
	for_each_item(outcome, json_at(view->answer, heading_words[heading])) {
		AUTO_FREE char *folder =
			format("%s/%s", view->folder, json_string_at(outcome, "finding"));
		AUTO(text) source = { 0 };
		struct error ignored;

		if (!json_at(outcome, "finding") || json_flag_at(outcome, "private") ||
		    !remains_read_file(folder, "repro.c", &source, &ignored))
			continue;
		text_add(view->out, "\n");
		add_line(view, "", "A reproducer for \"%s\":", json_string_at(outcome, "title"));
		text_add(view->out, "\n");
		prose_add_visible(view->out, source.data, source.length, ASCII_LINES);
	}
}

static void print_reply(const json_t *answer, const char *folder, struct text *out)
{
	const struct view view = { answer, folder, false, out };

	text_add(out, "I ran this through perfidy, a checker for perf_event_open(2):\n\n");
	add_text(&view, SIZE_MAX, LINES_IN_REPLY);
	add_reproducers(&view, HEADING_NEW);
	add_reproducers(&view, HEADING_BACK);
}

static void add_link(const char *path, const char *file, struct text *out)
{
	if (*path)
		html(out, "<a href=\"./%s%s\">%s%s</a>", path, file, path, file);
}

static void print_page(const json_t *answer, const char *folder, struct text *out)
{
	static const char *const moods[] = { "good", "bad", "doubtful", "doubtful" };
	AUTO(text) summary = { 0 };

	add_text(&(struct view){ answer, folder, false, &summary }, SIZE_MAX, 0);
	page_begin(json_string_at(answer, "verdict"), json_string_at(answer, "kernel"), out);
	html(out, "<body><header><h1 class=%s>%s</h1></header>\n<main>\n",
	     moods[json_count_at(answer, "status")], json_string_at(answer, "verdict"));
	html_lines(out, summary.data, summary.length);
	html(out, "<ul>\n");
	for (enum heading heading = 0; heading < HEADING_FIXED; heading++) {
		for_each_item(outcome, json_at(answer, heading_words[heading])) {
			if (!json_at(outcome, "finding"))
				continue;
			html(out, "<li>%s: ", json_string_at(outcome, "title"));
			add_link(json_string_at(outcome, "finding"), "/report.txt", out);
		}
	}
	html(out, "</ul>\n<table><tr><th>line<th>code<th>state<th>by\n");
	for_each_item(line, json_at(answer, "lines")) {
		html(out, "<tr><td>%s:%zu<td><code>%s %s</code><td class=\"%s\">%s<td>",
		     json_string_at(line, "file"), (size_t)json_count_at(line, "line"),
		     json_flag_at(line, "removed") ? "-" : "+", json_string_at(line, "text"),
		     json_says(line, "state", line_state_words[LINE_REACHED])	    ? "good"
		     : json_says(line, "state", line_state_words[LINE_NOT_REACHED]) ? "bad"
										    : "",
		     json_string_at(line, "state"));
		add_link(json_string_at(line, "program"), "", out);
		html(out, "\n");
	}
	html(out, "</table></main></body></html>\n");
}

bool answer_save(json_t *answer, const char *folder, struct error *error)
{
	AUTO(text) json = { 0 }, reply = { 0 }, page = { 0 };

	field_print(json_incref(answer), false, &json);
	print_reply(answer, folder, &reply);
	print_page(answer, folder, &page);
	return save_text(folder, ANSWER_FILE, &json, error) &&
	       save_text(folder, "reply.txt", &reply, error) &&
	       save_text(folder, "patch.html", &page, error);
}
