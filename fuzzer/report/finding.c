/* One finding on the page. */
#include <string.h>

#include "fuzzer/report/page.h"
#include "replay/finding/commands.h"
#include "replay/finding/kernel.h"

static void add_promise(const json_t *details, struct text *out)
{
	if (*json_string_at(details, "promise"))
		html(out, "<blockquote><p class=promise>%s</p><cite>%s</cite></blockquote>\n",
		     json_string_at(details, "promise"), json_string_at(details, "source"));
}

static void add_numbers(const json_t *details, struct text *out)
{
	static const char *const keys[] = { "expected", "seen" };
	struct notes notes = { 0 };

	for_each_in_array(key, keys)
		if (*json_string_at(details, *key))
			note_add(&notes, *key, "%s", json_string_at(details, *key));
	html_notes(out, "numbers", notes);
}

static void add_part(const char *class, const char *heading, bool is_open, const char *lines,
		     size_t size, struct text *out)
{
	html(out, "<details class=%s%s><summary>%s</summary>\n", class, is_open ? " open" : "",
	     heading);
	html_lines(out, lines, size);
	html(out, "</details>\n");
}

static void add_crash(const json_t *details, struct text *out)
{
	const char *crash = json_string_at(details, "crash");

	if (*crash)
		add_part("crash", "The kernel's report", true, crash, strlen(crash), out);
}

static void add_command(const json_t *details, struct text *out)
{
	AUTO(text) command = { 0 };

	if (!*json_string_at(details, "image") && !json_flag_at(details, "host"))
		return;
	finding_print_run(details, "", &command);
	html(out, "<h4>Run it again, in that folder</h4>\n<div class=command>");
	html_lines(out, text_string(&command), command.length);
	html(out, "</div>\n");
}

static void add_reproducer(const struct saved_finding *finding, struct text *out)
{
	AUTO(text) source = { 0 };
	struct error error;
	size_t lines = 0;

	if (!remains_read_file(finding->folder, "repro.c", &source, &error)) {
		html(out, "<p class=damage>No reproducer: %s</p>\n", error.message);
		return;
	}
	for (size_t i = 0; i < source.length; i++)
		lines += source.data[i] == '\n';

	AUTO_FREE char *heading = format("repro.c, %zu line%s", lines, plural(lines));
	add_part("reproducer", heading, finding->standing == STANDING_NEW, text_string(&source),
		 source.length, out);
}

static void add_body(const struct saved_finding *finding, struct text *out)
{
	struct notes evidence = report_evidence(finding);

	if (finding->damage.length)
		html(out, "<p class=damage>%s</p>\n", text_string(&finding->damage));
	add_promise(finding->details, out);
	if (saved_is_private(finding))
		html(out, "<p class=damage>Private: " PRIVATE_REASON
			  ". Its report and its reproducer are only in its folder.</p>\n");
	else
		add_numbers(finding->details, out);
	/* A campaign may have gone on with another kernel since. */
	if (*json_string_at(finding->details, "kernel"))
		kernel_describe_json(finding->details, note_add(&evidence, "kernel", "%s", ""));
	if (finding->folder)
		note_add(&evidence, "folder", "%s", finding->folder);
	html_notes(out, "facts evidence", evidence);
	if (!finding->folder || saved_is_private(finding))
		return;
	page_timeline(finding, out);
	add_command(finding->details, out);
	add_crash(finding->details, out);
	add_reproducer(finding, out);
	if (finding->report.length)
		add_part("mail", "report.txt, to paste into an email", false, finding->report.data,
			 finding->report.length, out);
}

void page_title(const struct saved_finding *finding, struct text *out)
{
	AUTO_FREE char *circumstances = report_circumstances(finding);

	html(out, "<span class=oracle>%s</span> <span class=title>%s</span>",
	     json_string_at(finding->entry, "oracle"), json_string_at(finding->entry, "title"));
	if (circumstances)
		html(out, " <span class=circumstances>%s</span>", circumstances);
}

void page_finding(const struct saved_finding *finding, size_t number, struct text *out)
{
	bool is_new = finding->standing == STANDING_NEW;

	html(out, "<details class=\"finding%s\" id=finding-%zu%s><summary><h3>",
	     is_new ? " new" : "", number, is_new ? " open" : "");
	page_title(finding, out);
	html(out, "</h3></summary>\n");
	add_body(finding, out);
	html(out, "</details>\n");
}
