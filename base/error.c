#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *error, enum exit_status status, const char *pattern, ...)
{
	va_list arguments;

	error->status = status;
	va_start(arguments, pattern);
	vsnprintf(error->message, sizeof(error->message), pattern, arguments);
	va_end(arguments);

	/* Messages quote files and consoles, which must not steer the terminal. */
	for (char *at = error->message; *at; at++)
		if (((unsigned char)*at < ' ' && *at != '\n') || *at == 0x7f)
			*at = '.';
}

enum exit_status error_report(const struct error *error)
{
	fprintf(stderr, "perfidy: %s\n", error->message);
	return error->status;
}
