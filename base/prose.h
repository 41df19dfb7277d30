/* Text for people to read, paste and mail, whatever bytes it was made of. */
#pragma once

#include "base/text.h"

enum {
	PROSE_WIDTH = 76, /* leaves room for a reply's "> " */
};

enum alphabet {
	ASCII_LINES,   /* printable ASCII, tabs and line ends */
	UNICODE_LINES, /* and whatever else is valid UTF-8 and steers nothing */
	UNICODE_LINE,  /* the same without tabs and line ends */
};

/* Any other byte is spelt as \xNN. Where there are lines, CR LF becomes LF. */
void prose_add_visible(struct text *out, const char *bytes, size_t size, enum alphabet alphabet);

/* Goes on from where the last line is, breaks it at spaces, and ends it. */
void prose_add_wrapped(struct text *out, const char *words, size_t indent);

/* One word for a shell, in printable ASCII. */
void prose_add_shell_word(struct text *out, const char *word);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
