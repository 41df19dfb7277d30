/*
 * Feeds any bytes to one of perfidy's parsers, and to the pure code that takes its result. Aborts
 * if a promise is broken. AFL++ drives these, and `make check` replays what it found.
 */
#pragma once

#include <glob.h>

#include "base/error.h"
#include "base/text.h"

#define INPUT_NAME "input" /* in error messages */

struct harness {
	const char *name;
	void (*prepare)(void);			/* once, before all else; may be NULL */
	bool (*feed)(const struct text *input); /* false if the input was refused */
	const char *seeds;			/* a glob pattern in the source tree */
	/* Turns such a file into an input, or empties it. NULL if it is one already. */
	void (*make_seed)(const char *path, struct text *content);
};

extern const struct harness program_harness, trace_harness, ring_harness, console_harness;
extern const struct harness perf_fuzzer_harness, syzkaller_harness, strace_harness,
	perf_verbose_harness;
/* NULL-terminated. */
extern const struct harness *const harnesses[];

glob_t source_files(const char *pattern);
/* A copy with no spare room after it, so that ASan sees any read past the end. */
struct text tight_copy(const void *bytes, size_t size);
struct text read_input(const char *path);
struct text read_seed(const struct harness *harness, const char *path); /* may be empty */

void require(bool holds, const char *promise);
void require_same(const struct text *first, const struct text *second, const char *promise);
/* Returns false. */
bool require_clear_refusal(const struct error *error, const char *name);
