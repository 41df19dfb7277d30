/* A crash report in a file that someone saved: a console, dmesg, a journal or an email. */
#pragma once

#include "base/error.h"
#include "vm/crash.h"

/*
 * The first report that did not come while the kernel was booting. `report` is replaced by its
 * text, without timestamps and other prefixes; the offsets in `crash` are into that. A file with no
 * report is bad input.
 */
bool crash_read_file(const char *path, struct crash *crash, struct text *report,
		     struct error *error);
