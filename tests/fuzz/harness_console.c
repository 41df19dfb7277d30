/* A console: whole, as it trickles out of a guest, and as a file that someone saved. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/harness.h"
#include "vm/console.h"
#include "vm/crash_file.h"

#define TRICKLE 251 /* bytes at a time; a prime, so that lines are cut anywhere */

static void require_sound(const struct crash *crash, size_t length)
{
	require(crash->offset <= crash->headline && crash->headline < length,
		"a report lies within the text");
	require(crash->title[0] != '\0', "a crash has a title");
	for (const char *at = crash->title; *at; at++)
		require(*at >= ' ' && *at <= '~', "a title is printable");
}

static bool feed_whole(const struct text *input)
{
	struct crash crash;
	struct stack stack;
	size_t offset;
	bool is_found = crash_find(input->data, input->length, &crash);

	require(crash_locate(input->data, input->length, &offset) == is_found,
		"a report is located where one is found");
	if (is_found)
		require_sound(&crash, input->length);
	crash_stack(input->data, input->length, &stack);
	require(stack.end <= input->length, "a stack trace lies within the text");
	return is_found;
}

static void feed_as_guest(const struct text *input)
{
	struct console console = { 0 };
	struct text quote = { 0 };
	struct crash crash;

	for (size_t at = 0; at < input->length; at += TRICKLE) {
		console_add(&console, input->data + at, MIN(TRICKLE, input->length - at));
		while (console_find_crash(&console, &crash)) {
			require_sound(&crash, console.text.length);
			console_dismiss(&console, &crash);
		}
	}
	console_add_lines_before(&console, console.text.length, 8, &quote);
	text_free(&quote);
	text_free(&console.text);
}

static void feed_as_file(const struct text *input)
{
	int file = memfd_create(INPUT_NAME, MFD_CLOEXEC);
	char *path = format("/proc/self/fd/%d", file);
	struct text report = { 0 };
	struct error error;
	struct crash crash;

	require(write(file, input->data, input->length) == (ssize_t)input->length,
		"a memfd can be written");
	if (crash_read_file(path, &crash, &report, &error))
		require_sound(&crash, report.length);
	else
		require_clear_refusal(&error, path);
	text_free(&report);
	free(path);
	close(file);
}

static bool feed(const struct text *input)
{
	feed_as_guest(input);
	feed_as_file(input);
	return feed_whole(input);
}

const struct harness console_harness = {
	.name = "console",
	.feed = feed,
	.seeds = "tests/data/console/*",
};
