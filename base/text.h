/* A growing string, which may hold any bytes. All zeroes is an empty one. */
#pragma once

#include "base/util.h"

#define DIGITS "0123456789"

struct text {
	char *data; /* NUL-terminated once anything was added */
	size_t length, capacity;
};

void text_add(struct text *text, const char *pattern, ...) PRINTF_LIKE(2);
void text_add_list(struct text *text, const char *pattern, va_list arguments);
void text_add_bytes(struct text *text, const void *bytes, size_t size);
/* Foreign text, made harmless for a terminal and for a one-line C comment. */
void text_add_plain(struct text *text, const char *foreign);
/* Makes room for `size` more bytes, counts them in, and returns where they go. */
char *text_extend(struct text *text, size_t size);
struct text text_copy(const struct text *text);
void text_truncate(struct text *text, size_t length);
const char *text_string(const struct text *text); /* never NULL */
void text_free(struct text *text);
