#include "base/lines.h"

#include <stdlib.h>
#include <string.h>

/* What editors and word processors put in, and what it stands for, which is no longer. */
static const struct {
	const char *typeset, *plain;
} decorations[] = {
	{ "\ufeff", "" },   { "\u00a0", " " },	{ "\u2013", "-" },
	{ "\u2014", "-" },  { "\u2018", "'" },	{ "\u2019", "'" },
	{ "\u201c", "\"" }, { "\u201d", "\"" }, { "\u2026", "..." },
};

enum {
	BLOCK_SIZE = 65536,
	ESCAPE = '\033',
};

/* The fault lies in the line after the current one. */
static bool fail(struct lines *lines, const char *cause)
{
	if (!lines->failure)
		lines->failure = format("%s:%zu: %s", lines->name, lines->number + 1, cause);
	return false;
}

bool lines_failed(const struct lines *lines, struct error *error)
{
	if (lines->failure)
		error_set(error, STATUS_BAD_INPUT, "%s", lines->failure);
	return lines->failure;
}

/* Forgets the lines that are done with, and reads a block. False if nothing came. */
static bool refill(struct lines *lines)
{
	struct text *window = &lines->window;
	const char *cause = NULL;

	if (lines->is_drained || lines->failure)
		return false;
	if (lines->at && !lines->looks_ahead) {
		lines->end -= lines->at;
		memmove(window->data, window->data + lines->at, lines->end);
		text_truncate(window, lines->end);
		lines->at = 0;
	}

	char *block = text_extend(window, BLOCK_SIZE);
	ssize_t size = lines->source.read(lines->source.state, block, BLOCK_SIZE, &cause);

	text_truncate(window, lines->end + (size_t)MAX(size, 0));
	lines->bytes = window->data;
	lines->end = window->length;
	if (size < 0)
		return fail(lines, cause);
	lines->total += (uint64_t)size;
	if (lines->total > MAX_TEXT_SIZE)
		return fail(lines, "more than the limit of 16 GiB of text");
	lines->is_drained = size == 0;
	return size > 0;
}

/* Copies the next line as it stands. Both the window and a text end in a NUL. */
static bool take_line(struct lines *lines)
{
	size_t length = 0;

	/* One byte more must be seen, to tell CR from CRLF. */
	do
		length += strcspn(lines->bytes + lines->at + length, "\r\n");
	while (length <= MAX_LINE_SIZE && lines->at + length + 1 >= lines->end &&
	       lines->bytes[lines->at + length] != '\n' && refill(lines));

	const char *start = lines->bytes + lines->at;
	bool is_cut = lines->at + length == lines->end;

	if (length > MAX_LINE_SIZE)
		return fail(lines, "a line longer than the limit of 1 MiB");
	if (!is_cut && !start[length])
		return fail(lines, "a NUL byte: this is not a text file");
	if (is_cut && (!length || lines->failure))
		return false;
	text_truncate(&lines->line, 0);
	memcpy(text_extend(&lines->line, length), start, length);
	lines->at += length + !is_cut + (start[length] == '\r' && start[length + 1] == '\n');
	lines->is_cut = is_cut;
	lines->number++;
	return true;
}

static bool check_encoding(struct lines *lines)
{
	const char *start = lines->bytes;
	bool has_wide_letters = lines->end >= 4 && !start[0] != !start[1] &&
				!start[0] == !start[2] && !start[1] == !start[3];

	if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff") || has_wide_letters)
		return fail(lines, "the file is UTF-16; save it as UTF-8");
	if (starts_with(start, "\x1f\x8b"))
		return fail(lines, "the file is compressed; gunzip it first");
	return true;
}

bool lines_open(struct lines *lines, const char *name, const struct text *content,
		struct error *error)
{
	*lines = (struct lines){
		.name = name,
		.bytes = text_string(content),
		.end = content->length,
		.is_drained = true,
	};
	if (check_encoding(lines))
		while (take_line(lines))
			continue;
	lines_go_back(lines);
	return !lines_failed(lines, error);
}

bool lines_open_source(struct lines *lines, const char *name, struct byte_source source,
		       struct error *error)
{
	*lines = (struct lines){ .name = name, .bytes = "", .source = source };
	while (lines->end < 4 && refill(lines))
		continue;
	check_encoding(lines);
	return !lines_failed(lines, error);
}

void lines_close(struct lines *lines)
{
	if (lines->source.close)
		lines->source.close(lines->source.state);
	text_free(&lines->window);
	text_free(&lines->line);
	free(lines->failure);
	*lines = (struct lines){ .name = lines->name, .bytes = "", .is_drained = true };
}

void lines_look_ahead(struct lines *lines)
{
	lines->looks_ahead = true;
	lines->marked_at = lines->at;
	lines->marked_number = lines->number;
}

void lines_go_back(struct lines *lines)
{
	lines->looks_ahead = lines->is_cut = false;
	lines->at = lines->marked_at;
	lines->number = lines->marked_number;
}

/* ECMA-48: the escape, perhaps "[" and parameters, intermediate bytes, and a final byte. */
static const char *after_escape_sequence(const char *at)
{
	if (*++at == '[')
		at += 1 + strspn(at + 1, "0123456789:;<=>?");
	while (*at >= ' ' && *at <= '/')
		at++;
	return at + (*at != '\0');
}

static void remove_decoration(char *line)
{
	char *end = strpbrk(line, "\033\xc2\xe2\xef");

	if (!end)
		return;
	for (const char *at = end; *at;) {
		const char *start = at;

		if (*at == ESCAPE)
			at = after_escape_sequence(at);
		for_each_in_array(decoration, decorations) {
			if (at == start && starts_with(at, decoration->typeset)) {
				at += strlen(decoration->typeset);
				end = mempcpy(end, decoration->plain, strlen(decoration->plain));
			}
		}
		if (at == start)
			*end++ = *at++;
	}
	*end = '\0';
}

static char *next_until(struct lines *lines, const char *comment_signs)
{
	while (!(lines->looks_ahead && lines->at - lines->marked_at > LOOK_AHEAD_SIZE) &&
	       take_line(lines)) {
		char *line = lines->line.data;

		remove_decoration(line);
		line += strspn(line, " \t>");

		size_t length = strcspn(line, comment_signs);
		while (length && (line[length - 1] == ' ' || line[length - 1] == '\t'))
			length--;
		line[length] = '\0';
		if (length)
			return line;
	}
	return NULL;
}

char *lines_next(struct lines *lines)
{
	return next_until(lines, "#");
}

char *lines_next_with_comment(struct lines *lines)
{
	return next_until(lines, "");
}

char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, " \t"), *end = word + strcspn(word, " \t");

	*rest = end + (*end != '\0');
	*end = '\0';
	return *word ? word : NULL;
}

void lines_set_error(const struct lines *lines, struct error *error, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	AUTO_FREE char *cause = format_list(pattern, arguments);
	va_end(arguments);
	error_set(error, STATUS_BAD_INPUT, "%s:%zu: %s", lines->name, MAX(lines->number, 1), cause);
}
