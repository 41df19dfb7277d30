/* A guest's console, as plain text of bounded size. All zeroes is an empty one. */
#pragma once

#include "vm/crash.h"

#define CONSOLE_LIMIT ((size_t)1 << 20)

/* Lines that follow dismissed reports. */
#define CONSOLE_BOOT_NOTE "perfidy: the guest is up; reports before this line are ignored"
#define CONSOLE_PAUSE_NOTE "perfidy: the host had paused the guest; this report is ignored"

struct console {
	struct text text;
	uint64_t received; /* bytes of text, ever */
	size_t dismissed;  /* no report starts before this */
	size_t searched;   /* whole lines up to here hold none either */
};

/* Past the limit the oldest text goes, unless it holds a report: then the newest does. */
void console_add(struct console *console, const char *bytes, size_t size);

/* The first report that was not dismissed, as far as it has arrived. */
bool console_find_crash(struct console *console, struct crash *crash);
/* The first since init started that is neither a stall nor a plain warning: those come again. */
bool console_find_lasting_report(const struct console *console, struct crash *crash);
void console_dismiss_all(struct console *console);
/* Dismisses the report that console_find_crash() just found. */
void console_dismiss(struct console *console, const struct crash *crash);

/* Appends, each on a new line, up to `count` of the lines that start before `end`. */
void console_add_lines_before(const struct console *console, size_t end, int count,
			      struct text *text);
