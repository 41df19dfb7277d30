/* Recognizes the kernel's crash reports in console text. */
#pragma once

#include "base/text.h"
#include "vm/stack.h"

#define MAX_OPENING_LINES 3 /* from a rule such as "cut here" to the headline */

struct crash {
	bool is_hang;	 /* a stall, a lockup, a hung task or silence */
	char title[160]; /* the same for each occurrence of one bug; printable ASCII */
	size_t offset;	 /* where the report starts in the console */
	size_t headline; /* where the line starts that says what happened */
	bool init_died;	 /* the panic that follows PID 1's exit, which is no bug of the kernel's */
	bool may_change; /* more of the report might give another title */
	bool awaits_another; /* it came in the middle of a report that is still to be printed */
};

/* The first report in `console`. */
bool crash_find(const char *console, size_t length, struct crash *crash);
/* Only where it starts, which takes less reading. */
bool crash_locate(const char *console, size_t length, size_t *offset);

/*
 * The stack trace of the first report; empty if there is none. Its function names are in
 * stack->functions, innermost first and without the reporting machinery's.
 */
void crash_stack(const char *console, size_t length, struct stack *stack);

/* Of a line without prefixes: whether it says what happened; whether it is a rule above that. */
bool crash_is_headline(const char *line);
bool crash_is_opening(const char *line);
