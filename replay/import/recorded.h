/* What a foreign trace says that the kernel answered, as runs that can be judged. */
#pragma once

#include "program/task_set.h"
#include "program/trace.h"
#include "replay/import/account.h"

struct recorded_call {
	struct op op;
	struct file_line line;
	int64_t result;
	bool has_result, is_guess, is_unordered;
};

struct origin {
	struct file_line line;
	bool is_unordered; /* it may have come before or after its neighbours */
};

struct recorded_run {
	struct program program;
	VECTOR(struct result) results;
	VECTOR(struct origin) origins;
	struct text data;
	struct file_line lost_at; /* from here on nothing is kept; or line 0 */

	struct task_set task_set;
	uint64_t dropped, dropped_threads; /* actors under a name that an earlier one had */
	bool has_gauge;
};

/* All zeroes is an empty one. */
struct recorded {
	VECTOR(struct recorded_run) runs;
	size_t op_count;
	struct line_tally cut_reads;
};

void recorded_next_run(struct recorded *recorded);
void recorded_add(struct recorded *recorded, const struct recorded_call *call, const char *bytes,
		  size_t size);
void recorded_lose_track(struct recorded *recorded, struct file_line line);
void recorded_free(struct recorded *recorded);
