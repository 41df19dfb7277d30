/* The lines of a kernel log, as a console shows them. */
#pragma once

#include "base/util.h"

#define CALLER_SIZE 16

struct klog_reader {
	const char *text;
	size_t length, position;
	size_t start;		  /* of the current line */
	char caller[CALLER_SIZE]; /* such as "T123" or "C1"; empty without CONFIG_PRINTK_CALLER */
	char line[512];		  /* printable, and without its level, timestamp and caller id */
};

/* The next line that says anything. A timestamp begins one, even in the middle of another. */
bool klog_next_line(struct klog_reader *reader);

/* Whether all of the text matches the shell pattern. */
bool klog_matches(const char *text, const char *pattern);
bool klog_matches_any(const char *text, const char *const *patterns, size_t count);

/* Whether the bracket at `at` opens one such as "[   12.345678]". */
bool klog_is_timestamp(const char *at, size_t length);
/* If `at` is a caller id in brackets, copies it and returns what follows. Otherwise NULL. */
const char *klog_read_caller(const char *at, char caller[CALLER_SIZE]);
