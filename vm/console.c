#include "vm/console.h"

#include <string.h>

#include "program/link.h"

#define MAX_QUOTED_LINE 150

static size_t whole_lines(const struct console *console, size_t length)
{
	const char *text = text_string(&console->text), *last = memrchr(text, '\n', length);

	return last ? (size_t)(last - text) + 1 : 0;
}

static void make_room(struct console *console)
{
	size_t drop = console->text.length / 2, report;

	if (crash_locate(console->text.data + console->dismissed,
			 console->text.length - console->dismissed, &report))
		drop = MIN(drop, console->dismissed + report);
	if (whole_lines(console, drop) > drop / 2)
		drop = whole_lines(console, drop);
	memmove(console->text.data, console->text.data + drop, console->text.length - drop);
	text_truncate(&console->text, console->text.length - drop);
	console->dismissed -= MIN(console->dismissed, drop);
	console->searched -= MIN(console->searched, drop);
}

void console_add(struct console *console, const char *bytes, size_t size)
{
	if (console->text.length && console->text.length + size > CONSOLE_LIMIT)
		make_room(console);
	for (size_t i = 0; i < size; i++) {
		char byte = bytes[i];
		bool is_plain = (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';

		if (byte == '\r' || byte == LINK_BELL)
			continue;
		console->received++;
		if (console->text.length < CONSOLE_LIMIT)
			text_add_bytes(&console->text, is_plain ? &byte : ".", 1);
	}
}

bool console_find_crash(struct console *console, struct crash *crash)
{
	const char *text = text_string(&console->text);
	size_t end = MAX(console->searched, whole_lines(console, console->text.length));

	if (!crash_find(text + console->searched, end - console->searched, crash)) {
		console->searched = end;
		return false;
	}
	/* Once more, since its opening lines may have arrived earlier. */
	crash_find(text + console->dismissed, end - console->dismissed, crash);
	crash->offset += console->dismissed;
	crash->headline += console->dismissed;
	return true;
}

bool console_find_lasting_report(const struct console *console, struct crash *crash)
{
	for (const char *at = strstr(text_string(&console->text), " as init process\n");
	     at && crash_find(at, strlen(at), crash); at = strchr(at + crash->headline, '\n'))
		if (!crash->is_hang && !starts_with(crash->title, "WARNING"))
			return true;
	return false;
}

/* Leaves a line at `offset`, so that whoever reads the saved console dismisses the same. */
static void dismiss_with_note(struct console *console, size_t offset, const char *note)
{
	size_t size = strlen(note) + 1, rest = console->text.length - offset;

	text_extend(&console->text, size);

	char *at = console->text.data + offset;
	memmove(at + size, at, rest);
	memcpy(at, note, size - 1);
	at[size - 1] = '\n';
	console->dismissed = console->searched = offset + size;
}

void console_dismiss_all(struct console *console)
{
	size_t end = whole_lines(console, console->text.length);
	struct crash crash;

	if (console_find_crash(console, &crash))
		dismiss_with_note(console, end, CONSOLE_BOOT_NOTE);
	else
		console->dismissed = console->searched = end;
}

void console_dismiss(struct console *console, const struct crash *crash)
{
	const char *headline = text_string(&console->text) + crash->headline;

	dismiss_with_note(console, crash->headline + strcspn(headline, "\n") + 1,
			  CONSOLE_PAUSE_NOTE);
}

void console_add_lines_before(const struct console *console, size_t end, int count,
			      struct text *text)
{
	size_t start = end;

	for (int i = 0; i < count && start > 0; i++)
		start = whole_lines(console, start - 1);
	while (start < end) {
		const char *line = text_string(&console->text) + start;
		size_t length = strcspn(line, "\n");

		if (length)
			text_add(text, "\n  %.*s", (int)MIN(length, MAX_QUOTED_LINE), line);
		start += length + 1;
	}
}
