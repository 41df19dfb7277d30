/* Under --host a crash takes perfidy along, so each program is added to a log on disk first. */
#pragma once

#include "program/program.h"

#define JOURNAL_NAME "perfidy-running.txt"

/* All zeroes is one in the current folder. */
struct journal {
	const char *folder;
	char *path; /* NULL until something is written */
	size_t op_count;
};

/* Returns when the disk has it. Refuses to replace what an earlier perfidy has left. */
bool journal_write(struct journal *journal, const struct program *program, struct error *error);
/* The machine has survived: removes the file, and ends the journal. */
void journal_close(struct journal *journal);
