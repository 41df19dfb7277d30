/*
 * The lines of a text, however an editor, a terminal or a mail program saved it: line ends of
 * any system, byte-order marks, colour codes, typeset punctuation and "> " quoting make no
 * difference.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_TEXT_SIZE (UINT64_C(16) << 30)

enum {
	MAX_LINE_SIZE = 1 << 20,
	LOOK_AHEAD_SIZE = 8 << 20,
};

/* Where bytes come from, if they are not all in memory. */
struct byte_source {
	void *state;
	/* Some more bytes; 0 at the end, or -1 with the cause. */
	ssize_t (*read)(void *state, char *bytes, size_t size, const char **cause);
	void (*close)(void *state);
};

struct lines {
	const char *name; /* of the file, for messages */
	size_t number;	  /* of the current line */
	bool is_cut;	  /* the current line is the last, and has no line end */

	/* The rest is the reader's own. */
	struct byte_source source;
	struct text window, line;
	const char *bytes; /* the window, or the whole text */
	size_t at, end;
	uint64_t total;
	bool is_drained, looks_ahead;
	size_t marked_at, marked_number;
	char *failure;
};

/*
 * These refuse what is not text. Call lines_close() whether they succeed or not.
 *
 * A text in memory is checked whole, so reading it cannot fail. It must outlive the reader.
 */
bool lines_open(struct lines *lines, const char *name, const struct text *content,
		struct error *error);
/* Reads in constant memory, through gzip, bzip2, xz or zstd. "-" is standard input. Host only. */
bool lines_open_file(struct lines *lines, const char *path, struct error *error);
bool lines_open_source(struct lines *lines, const char *name, struct byte_source source,
		       struct error *error);
void lines_close(struct lines *lines);

/*
 * The next line that says anything, without its "#" comment and the space around it. The caller
 * may change it. NULL at the end, or after a failure.
 */
char *lines_next(struct lines *lines);
/* The same, for formats in which "#" starts no comment. */
char *lines_next_with_comment(struct lines *lines);
/* Whether the lines ended because the rest could not be read. If so, it sets the error. */
bool lines_failed(const struct lines *lines, struct error *error);

/*
 * Lines that are read between these two calls will be read again. Meanwhile the text seems to
 * end after LOOK_AHEAD_SIZE bytes.
 */
void lines_look_ahead(struct lines *lines);
void lines_go_back(struct lines *lines);

/* Cuts the next word off `*rest`; NULL if there is none. */
char *next_word(char **rest);

void lines_set_error(const struct lines *lines, struct error *error, const char *pattern, ...)
	PRINTF_LIKE(3);

/* False, with a message that names the file and the current line. */
#define bad_line(lines, error, ...) (lines_set_error(lines, error, __VA_ARGS__), false)
