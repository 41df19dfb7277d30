/* A program: what each actor does, in order. docs/programs.md describes its text. */
#pragma once

#include "base/error.h"
#include "program/op.h"

enum {
	PROGRAM_VERSION = 1,
	MAX_OPS = 200000,
	CHECK_SIZE = 32,
};

struct program {
	bool spins;		/* an actor that waits for its turn spins, rather than sleeps */
	bool is_untuned;	/* its guest has the kernel's own settings */
	char check[CHECK_SIZE]; /* the oracle that the program is about, if any */
	const char *expects;	/* interned, or NULL; see program/expect.h */
	struct op *items;
	size_t count, capacity;
};

/* As programs, flags and reports call them. */
static inline const char *settings_name(bool is_untuned)
{
	return is_untuned ? "kernel" : "tuned";
}

void program_add(struct program *program, const struct op *op);
struct program program_copy(const struct program *program);
void program_free(struct program *program);

size_t program_count(const struct program *program, enum op_kind kind);
bool program_has(const struct program *program, enum op_kind kind);
bool program_has_trait(const struct program *program, enum op_trait trait);
const struct op *program_hold(const struct program *program); /* or NULL */
/* Where the first actor of that name is started, or the length. */
size_t program_birth(const struct program *program, size_t actor);
bool program_counts_faults(const struct program *program);
bool program_appends_uprobe(const struct program *program);
/* Of an open: whether the event can overflow while its cgroup is being switched out. */
bool samples_cgroup_switches(const struct op *op);
uint64_t program_needs(const struct program *program); /* bits of enum feature */
/* Hardware events that the catalog lacks. `names`, if given, gets each with a space. */
bool program_has_unknown_events(const struct program *program, const struct features *features,
				struct text *names);
/* In nanoseconds. The executor ends a run that takes longer. */
uint64_t program_time_limit(const struct program *program);

/* Drops each operation that cannot run where it stands, and renumbers handlers to match. */
void program_repair(struct program *program);

/* Where an actor first gets a name that another had, or the length. The model stops there. */
size_t program_first_reuse(const struct program *program);
/* Gives every actor a name of its own, if some share one and there are names enough. */
void program_part_names(struct program *program);

/* A race, or what one actor does with no hand-off. */
struct turn {
	size_t first, end;
	uint64_t actors;
	/*
	 * A shared counter orders the turns. Each actor adds one as it finishes; a racer also adds
	 * one as it arrives, and starts when all have.
	 */
	int starts_at, all_arrived_at, ends_at;
	bool is_race;
};

struct racers {
	const struct op *items;
	size_t count;
};

/* The operations of the race that this one is in. None if it is in no race. */
struct racers program_racers(const struct program *program, const struct op *op);

/* Steps from all zeroes to the first turn, and on from there. False after the last. */
bool program_next_turn(const struct program *program, struct turn *turn);

void op_print(const struct op *op, struct text *out); /* without its actor */
void program_print(const struct program *program, struct text *out);

/* `name` is the file's, for messages. On failure nothing is left to free. */
bool program_parse(struct program *program, const char *name, const struct text *text,
		   struct error *error);
