/*
 * Programs that ran one after another, packed into a few bytes for each operation. As text, a log
 * is those programs, each under its own heading. One of them may be too long to run as it is.
 */
#pragma once

#include <stdio.h>

#include "program/program.h"

enum {
	MAX_LOG_OPS = 250000000
};

#define TAKEN_IN_PIECES "; `perfidy minimize` takes it in pieces"

struct log_entry {
	size_t first_byte, count;
	bool spins, is_untuned;
	const char *expects;
};

/* All zeroes is an empty one. */
struct log {
	VECTOR(struct log_entry) programs;
	size_t op_count;
	size_t most_ops;	/* that a parser may add; 0 for MAX_LOG_OPS */
	char check[CHECK_SIZE]; /* the last program's */
	struct text packed;
};

static inline size_t log_limit(const struct log *log)
{
	return log->most_ops ?: MAX_LOG_OPS;
}

/* A program that has no operations yet is begun again. */
void log_begin_program(struct log *log, bool spins);
void log_add(struct log *log, const struct op *op); /* to the last program */
void log_add_program(struct log *log, const struct program *program);
void log_drop_last(struct log *log);
struct log log_copy(const struct log *log);
void log_free(struct log *log);

struct log_reader {
	const uint8_t *at;
	size_t left;
};

/* Good until the log changes. */
struct log_reader log_read(const struct log *log, size_t index);
bool log_next(struct log_reader *reader, struct op *op);
struct program log_program(const struct log *log, size_t index);
uint64_t log_needs(const struct log *log); /* bits of enum feature */

void log_print(const struct log *log, struct text *out);
/* The same in constant memory. Stops at the first error, which stays with the stream. */
void log_write(const struct log *log, FILE *out);
