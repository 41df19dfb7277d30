/* The parts of a line of strace's output. */
#pragma once

#include "replay/import/builder.h"

enum strace_kind {
	STRACE_OTHER, /* the program's own output, or a remark of strace's */
	STRACE_CALL,
	STRACE_RESUMED,
	STRACE_SIGNAL,
	STRACE_EXIT,
};

struct strace_line {
	enum strace_kind kind;
	int pid;	     /* 0 if it is not given */
	const char *name;    /* of a call that is resumed; a space follows */
	const char *body;    /* from the call's name, after "resumed>", or from "---" or "+++" */
	size_t stamp_length; /* of what comes before the pid, or failing that before the call */
};

struct strace_line strace_line_split(const char *text);
/* Where the result of a call starts, or NULL if it has none. */
const char *strace_result_in(const char *text);
/* Where the mark starts that says that the call goes on in a later line, or NULL. */
const char *strace_break_in(const char *text);
