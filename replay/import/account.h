/* What became of each call of a foreign trace. */
#pragma once

#include <stdio.h>

#include "base/text.h"

enum fate {
	FATE_CARRIED,
	FATE_CHANGED,
	FATE_LEFT_OUT,
	FATES,
};

enum {
	CALL_NAME_SIZE = 40
};

struct file_line {
	const char *file;
	size_t number;
};

struct line_tally {
	size_t count;
	struct file_line first;
};

/* All zeroes is an empty one. */
struct import_account {
	const char *file, *format;
	size_t calls[FATES];
	size_t programs, operations;
	struct line_tally other_lines; /* that hold no call */
	struct file_line cut_line;     /* the last line, if it seems cut short */
	const char *remark;	       /* about the whole trace, or NULL */
	void *rows;		       /* a tally for each fate, reason and name */
	size_t row_count;
};

static inline void line_tally_add(struct line_tally *tally, struct file_line line)
{
	if (!tally->count++)
		tally->first = line;
}

/* The reason must outlive the account. A changed call is noted once for each of its reasons. */
void import_account_note(struct import_account *account, enum fate fate, const char *reason,
			 const char *name, struct file_line line);
void import_account_print(const struct import_account *account, FILE *out);
void import_account_free(struct import_account *account);
