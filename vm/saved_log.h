/* The kernel's own lines in a log that someone saved: without stamps, and no longer wrapped. */
#pragma once

#include "base/lines.h"
#include "vm/klog.h"

struct saved_line {
	struct text text;
	char caller[CALLER_SIZE];
	size_t number; /* in the file, where it begins */
	bool is_stamped, is_cut;
};

/* All zeroes but for `lines` is a new one. */
struct saved_log {
	struct lines *lines;
	struct saved_line line, next;
	struct text stamps[2]; /* of the landmarks before and after the line that is read next */
	size_t landmark; /* the number of the latter's line, or of the last that was searched */
	bool has_landmark;
	size_t last_number, last_width; /* of the line that was read last */
};

/* NULL at the end. */
const struct saved_line *saved_log_next(struct saved_log *log);
void saved_log_free(struct saved_log *log);
