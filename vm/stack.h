/* The stack trace of one report, picked out of whatever else the kernel printed meanwhile. */
#pragma once

#include "vm/frames.h"
#include "vm/klog.h"

enum {
	MAX_STACK_DEPTH = 64,
	MAX_REPORT_LINES = 1000, /* lockdep prints hundreds before its stack trace */
};

struct function_list {
	char names[MAX_STACK_DEPTH][FUNCTION_NAME_SIZE];
	size_t count;
};

struct stack {
	struct function_list functions; /* innermost first, each once, without the machinery */
	size_t certain;			/* how many of the first are not the unwinder's guesses */
	size_t end;			/* in the text, of the last line that belongs to it */
	bool has_innermost;		/* the first function is from an exact frame */
	bool is_whole;			/* the text goes on to its outermost frame */
};

/* `reader` is at the report's headline. A hang may be another CPU's, which prints its own trace. */
void stack_read(struct klog_reader reader, bool (*is_headline)(const char *line), bool is_hang,
		struct stack *stack);
