/* The lines of a kernel log, and the functions that its stack traces name. */
#pragma once

#include "base/util.h"

struct log_reader {
	const char *text;
	size_t length, position;
	char line[512]; /* printable, and without its level, timestamp and caller id */
};

bool log_next_line(struct log_reader *reader);

#define FUNCTION_NAME_SIZE 80

/* Copies the name at `start`, less any suffix that the compiler added. */
void frames_copy_name(const char *start, char name[FUNCTION_NAME_SIZE]);

/* Whether the line names a function that may be to blame, rather than mere machinery. */
bool frames_suspect(const char *line, char name[FUNCTION_NAME_SIZE]);

/* Whether the function only passes a system call or a kernel thread on to the real work. */
bool frames_is_entry(const char *name);
