#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_message(struct error *error, const char *pattern, va_list arguments)
{
	vsnprintf(error->message, sizeof(error->message), pattern, arguments);

	/* Messages quote files and consoles, which must not steer the terminal. */
	for (char *at = error->message; *at; at++)
		if (((unsigned char)*at < ' ' && *at != '\n') || *at == 0x7f)
			*at = '.';
}

void error_set(struct error *error, enum exit_status status, const char *pattern, ...)
{
	va_list arguments;

	error->status = status;
	error->is_about_image = false;
	va_start(arguments, pattern);
	set_message(error, pattern, arguments);
	va_end(arguments);
}

enum exit_status error_report(const struct error *error)
{
	fprintf(stderr, "perfidy: %s\n", error->message);
	return error->status;
}

void notice_once(atomic_bool *is_said, const char *pattern, ...)
{
	struct error notice;
	va_list arguments;

	if (atomic_exchange(is_said, true))
		return;
	va_start(arguments, pattern);
	set_message(&notice, pattern, arguments);
	va_end(arguments);
	/* A campaign's screen may be there; it is drawn again below. */
	if (isatty(STDERR_FILENO) && strcmp(getenv("TERM") ?: "", "dumb") != 0)
		fputs("\r\033[J", stderr);
	error_report(&notice);
}
