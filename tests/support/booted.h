/* One guest for a group of cmocka tests, and programs that say which results they expect of it. */
#pragma once

#include "replay/reproduce/session.h"

#define HEADING "perfidy program 1\n"

extern struct booted {
	const char *kernel,
		*arch; /* set before booted_start(); GUEST_ARCH is the latter's default */
	struct target *target;
	struct session *session;
	char *folder, *binary; /* for scratch files, and the one that booted_build() makes */
} booted;

/* A group's setup and teardown. */
int booted_start(void **state);
int booted_stop(void **state);

/* The test fails unless the run gives a trace. */
struct run booted_run(const struct program *program, struct manner manner);

/* Compiles a reproducer for the guest. The options end with NULL. */
void booted_build(const struct text *code, const char *const *options);

struct program parse_source(const char *name, const char *source);
/*
 * How many results differ from those that the source expects; each is printed. "#> TEXT" after an
 * operation is part of how its result must be shown, and any other operation must succeed.
 */
int count_surprises(const char *name, const char *source, const struct trace *trace);
/* Runs it, and returns that number. */
int booted_run_source(const char *name, const char *source, struct manner manner);

/* Of the programs in tests/data/programs/ that this kernel can run; each has a source and a name.
 */
struct examples {
	struct example {
		char *name;
		struct text source;
		struct program program;
	} * items;
	size_t count, capacity;
	op_set kinds;	  /* of all their operations */
	uint64_t lacking; /* what the kernel lacks for them */
};

struct examples booted_examples(void);
void examples_free(struct examples *examples);
