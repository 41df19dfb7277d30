#include "base/lines.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

bool lines_open(struct lines *lines, const char *name, const struct text *content,
		struct error *error)
{
	const char *start = text_string(content);

	*lines = (struct lines){ .name = name, .at = start, .end = start + content->length };
	if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
		return bad_input(error, "%s:1: the file is UTF-16; save it as UTF-8", name);
	if (starts_with(start, "\x1f\x8b"))
		return bad_input(error, "%s:1: the file is compressed; gunzip it first", name);
	if (strlen(start) != content->length) {
		lines->number = 1;
		for (const char *at = start; *at; at++)
			lines->number += *at == '\n';
		return bad_line(lines, error, "a NUL byte: this is not a text file");
	}
	if (starts_with(start, BYTE_ORDER_MARK))
		lines->at += strlen(BYTE_ORDER_MARK);
	return true;
}

void lines_close(struct lines *lines)
{
	text_free(&lines->line);
}

static char *trim(char *line)
{
	for (char *at = line; (at = strstr(at, NO_BREAK_SPACE));)
		at[0] = at[1] = ' ';
	line += strspn(line, " \t>");

	size_t length = strcspn(line, "#");
	while (length && (line[length - 1] == ' ' || line[length - 1] == '\t'))
		length--;
	line[length] = '\0';
	return line;
}

char *lines_next(struct lines *lines)
{
	while (lines->at < lines->end) {
		size_t length = strcspn(lines->at, "\r\n");

		text_truncate(&lines->line, 0);
		memcpy(text_extend(&lines->line, length), lines->at, length);
		lines->at += length;
		if (lines->at < lines->end)
			lines->at += starts_with(lines->at, "\r\n") ? 2 : 1;
		lines->number++;

		char *line = trim(lines->line.data);
		if (*line)
			return line;
	}
	return NULL;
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
	struct text cause = { 0 };
	va_list arguments;

	va_start(arguments, pattern);
	text_add_list(&cause, pattern, arguments);
	va_end(arguments);
	error_set(error, STATUS_BAD_INPUT, "%s:%zu: %s", lines->name, MAX(lines->number, 1),
		  text_string(&cause));
	text_free(&cause);
}
