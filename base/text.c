#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_extend(struct text *text, size_t size)
{
	if (!text->data || text->length + size >= text->capacity) {
		text->capacity = 2 * (text->length + size) + 64;
		text->data = reallocate(text->data, text->capacity);
	}
	text->length += size;
	text->data[text->length] = '\0';
	return text->data + text->length - size;
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	if (size)
		memcpy(text_extend(text, size), bytes, size);
}

void text_add_list(struct text *text, const char *pattern, va_list arguments)
{
	va_list again;
	char small[256];

	va_copy(again, arguments);
	size_t size = (size_t)vsnprintf(small, sizeof(small), pattern, arguments);
	if (size < sizeof(small))
		text_add_bytes(text, small, size);
	else
		vsnprintf(text_extend(text, size), size + 1, pattern, again);
	va_end(again);
}

void text_add(struct text *text, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	text_add_list(text, pattern, arguments);
	va_end(arguments);
}

/* Pairs that would end or nest a comment, or begin a trigraph. */
static bool is_special_in_c(char first, char second)
{
	return (first == '*' && second == '/') || (first == '/' && second == '*') ||
	       (first == '?' && second == '?');
}

void text_add_plain(struct text *text, const char *foreign)
{
	for (const char *at = foreign; *at; at++) {
		if (text->length && is_special_in_c(text->data[text->length - 1], *at))
			text_add_bytes(text, " ", 1);
		text_add_bytes(text, *at >= ' ' && *at <= '~' && *at != '\\' ? at : ".", 1);
	}
}

struct text text_copy(const struct text *text)
{
	struct text copy = { 0 };

	text_add_bytes(&copy, text->data, text->length);
	return copy;
}

void text_truncate(struct text *text, size_t length)
{
	if (length < text->length) {
		text->length = length;
		text->data[length] = '\0';
	}
}

const char *text_string(const struct text *text)
{
	return text->data ? text->data : "";
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}
