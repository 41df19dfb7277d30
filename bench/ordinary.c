#include "bench/ordinary.h"

#include <stdlib.h>

#include "base/embed.h"
#include "program/parse.h"

EMBED(frozen, "bench/ordinary.txt");

struct log ordinary_programs(void)
{
	struct text text = { .data = (char *)frozen, .length = EMBEDDED_SIZE(frozen) };
	struct lines lines;
	struct error error;
	struct log log = { 0 };

	if (!lines_open(&lines, "bench/ordinary.txt", &text, &error) ||
	    !parse_log(&lines, &log, &error))
		exit(error_report(&error));
	lines_close(&lines);
	return log;
}
