/* The only way by which text gets into the page. */
#include <stdlib.h>
#include <string.h>

#include "base/prose.h"
#include "fuzzer/report/page.h"

enum {
	MAX_QUOTED_SIZE = 48 << 10
};

static void add_escaped(struct text *out, const char *bytes, size_t size, enum alphabet alphabet)
{
	AUTO(text) visible = { 0 };

	prose_add_visible(&visible, bytes, size, alphabet);
	for (const char *at = text_string(&visible); *at; at++) {
		if (strchr("<>&\"'", *at))
			text_add(out, "&#%d;", *at);
		else
			text_add_bytes(out, at, 1);
	}
}

void html(struct text *out, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || *++at == '%') {
			text_add_bytes(out, at, 1);
		} else if (*at == 's') {
			const char *words = va_arg(arguments, const char *);

			add_escaped(out, words, strlen(words), UNICODE_LINE);
		} else if (*at == 'd') {
			text_add(out, "%d", va_arg(arguments, int));
		} else if (starts_with(at, "zu")) {
			text_add(out, "%zu", va_arg(arguments, size_t));
			at += strlen("u");
		} else if (starts_with(at, ".1f")) {
			text_add(out, "%.1f", va_arg(arguments, double));
			at += strlen("1f");
		} else {
			abort();
		}
	}
	va_end(arguments);
}

void html_lines(struct text *out, const char *lines, size_t size)
{
	html(out, "<pre>");
	add_escaped(out, lines, MIN(size, MAX_QUOTED_SIZE), UNICODE_LINES);
	html(out, "</pre>\n");
	if (size > MAX_QUOTED_SIZE)
		html(out, "<p class=aside>Cut short: the file has %s more bytes.</p>\n",
		     spell_count(size - MAX_QUOTED_SIZE).text);
}

void html_notes(struct text *out, const char *class, struct notes notes)
{
	if (notes.count)
		html(out, "<dl class=\"%s\">\n", class);
	for_each(note, &notes)
		html(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", note->label,
		     text_string(&note->words));
	if (notes.count)
		html(out, "</dl>\n");
	notes_free(&notes);
}
