#include "fuzzer/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

bool terminal_redraws(FILE *stream)
{
	const char *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool terminal_allows_colours(void)
{
	const char *refusal = getenv("NO_COLOR");

	return !refusal || !*refusal;
}

struct window terminal_window(FILE *stream)
{
	struct winsize size = { 0 };

	ioctl(fileno(stream), TIOCGWINSZ, &size);
	return (struct window){ size.ws_col ?: 80, size.ws_row ?: 24 };
}

bool terminal_is_ours(FILE *stream)
{
	pid_t foreground = tcgetpgrp(fileno(stream));

	return foreground < 0 || foreground == getpgrp();
}

/* Returns the line's end. */
static const char *add_cut(struct text *out, const char *at, unsigned room)
{
	bool allows_colours = terminal_allows_colours();

	while (*at && *at != '\n') {
		bool is_colour = *at == '\033';
		size_t length = is_colour ? strspn(at + 1, "[0123456789") + 2 : 1;

		if (is_colour ? allows_colours : room)
			text_add_bytes(out, at, length);
		room -= !is_colour && room;
		at += length;
	}
	return at;
}

void terminal_draw(FILE *stream, const char *lines, struct window window)
{
	AUTO(text) out = { 0 };
	unsigned count = 0;

	for (; *lines && count < MAX(window.rows - 1, 1U); count++) {
		text_add(&out, "%s", count ? "\r\n" : "\r");
		lines = add_cut(&out, lines, window.columns - 1);
		lines += *lines == '\n';
		text_add(&out, "\033[K");
	}
	text_add(&out, "\033[J\r");
	if (count > 1)
		text_add(&out, "\033[%uA", count - 1);
	/* In one piece, which line buffering would not leave it in. */
	fflush(stream);
	write_all(fileno(stream), out.data, out.length);
}

void terminal_erase(FILE *stream)
{
	fputs("\r\033[J", stream);
}
