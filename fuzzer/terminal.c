#include "fuzzer/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_redraws(FILE *stream)
{
	const char *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A line that wrapped could not be redrawn. */
static int room_in(FILE *stream)
{
	struct winsize size;

	return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

void terminal_show(FILE *stream, const char *line, bool redraws)
{
	if (redraws)
		fprintf(stream, "\r%.*s\033[K", room_in(stream), line);
	else
		fprintf(stream, "%s\n", line);
	fflush(stream);
}

void terminal_clear(FILE *stream)
{
	fputs("\r\033[K", stream);
}
