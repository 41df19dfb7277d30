/* The lines of a text file, however an editor or a mail program saved it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct lines {
	const char *name; /* of the file, for messages */
	const char *at, *end;
	size_t number;
	struct text line;
};

/* Refuses what is not text. The content must outlive the reader. */
bool lines_open(struct lines *lines, const char *name, const struct text *content,
		struct error *error);
void lines_close(struct lines *lines);

/*
 * The next line that says anything, without its "#" comment, its "> " quoting and the space
 * around it. The caller may change it. NULL at the end.
 */
char *lines_next(struct lines *lines);

/* Cuts the next word off `*rest`; NULL if there is none. */
char *next_word(char **rest);

void lines_set_error(const struct lines *lines, struct error *error, const char *pattern, ...)
	PRINTF_LIKE(3);

/* False, with a message that names the file and the current line. */
#define bad_line(lines, error, ...) (lines_set_error(lines, error, __VA_ARGS__), false)
