/* The function that a line of a kernel's report names. */
#pragma once

#include "base/util.h"

#define FUNCTION_NAME_SIZE 80

/* Copies the name at `start`, less any suffix that the compiler added. */
void frames_copy_name(const char *start, char name[FUNCTION_NAME_SIZE]);

/*
 * Where the line has "name+0x1c/0x80", or "name (file.c:12)" as decode_stacktrace.sh leaves it.
 * NULL if it has neither.
 */
const char *frames_find(const char *line);

/* Whether the line is a name and no more, as in a trace that someone has trimmed. */
bool frames_is_bare_name(const char *line);

/* Whether the function reports, checks, locks or waits, and so is never to blame. */
bool frames_is_machinery(const char *name);

/* Whether it only passes a system call, a thread, a signal or an exit on to the real work. */
bool frames_is_entry(const char *name);
bool frames_is_perf(const char *name);
