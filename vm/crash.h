/* Recognizes the kernel's crash reports in console text. */
#pragma once

#include "base/text.h"

struct crash {
	bool is_hang;	 /* a stall, a lockup, a hung task or silence */
	char title[160]; /* the same for each occurrence of one bug; printable ASCII */
	size_t offset;	 /* where the report starts in the console */
	size_t headline; /* where the line starts that says what happened */
	bool init_died;	 /* the panic that follows PID 1's exit, which is no bug of the kernel's */
};

/* The first report in `console`. */
bool crash_find(const char *console, size_t length, struct crash *crash);
