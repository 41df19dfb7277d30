/* What the parts of the emitter share. */
#pragma once

#include <ctype.h>

#include "replay/emit/emit.h"

/* How a reproducer treats a call's result. */
enum handling {
	CALL_IS_UNCHECKED,
	CALL_MUST_SUCCEED,
	CALL_MUST_FAIL,
	CALL_IS_CHECKED_LATER, /* after the claims about it, and about the calls before it */
};

/* What is known of an operation before any C is written. */
struct step {
	enum handling handling;
	uint32_t kept;		 /* bits of enum value_kind: what the check uses */
	uint32_t words;		 /* how many that it yields the check reaches into */
	unsigned ordinal;	 /* among the operations of its kind, from 1; 0 if it is alone */
	unsigned reading;	 /* among the readings that the check uses, from 1 */
	const struct op *opener; /* of the event that it names */
	unsigned open_args;	 /* bits: the arguments that name an event that is open */
	unsigned life;		 /* of a birth: how many actors had that name before */
	uint64_t stops;		 /* the actors that it stops */
	bool is_read_in_place;
};

struct variable {
	const char *type, *name, *initial;
	bool is_shared;
};

/* How the check gets at a ring's records, from the most general way to the plainest. */
enum ring_reading {
	RING_IS_COPIED,
	RING_IS_WALKED, /* in place */
	RING_IS_ARRAY,	/* of samples, in place */
};

struct emitter {
	const struct reproducer *reproducer;
	const struct program *program;
	const struct trace *trace;
	struct step *steps;
	VECTOR(const struct claim *) claims; /* in the order in which they are checked */
	size_t first_open_call; /* from here on, a call that goes otherwise does not end the run */
	unsigned readings;
	unsigned of_kind[OP_KINDS], of_source[SOURCES]; /* operations; opens */

	enum ring_reading ring_reading;
	const char *last_attr, *last_attr_fields; /* in the function that is being written */

	uint64_t sleepers;	       /* processes that do nothing, and need no function */
	uint64_t cgroups, named_tasks; /* sets of what the C refers to */
	VECTOR(int) events;	       /* likewise, in order */
	bool reuses_names;	       /* of actors */
	bool has_race, has_exec, has_handlers, takes_turns, catches_signals, counts_faults;
	bool shares_memory; /* several processes, or several images, keep values */
	bool changes_machine;
	bool runs_in_child; /* main() runs the first task in a child */
	bool is_supervised; /* and then ends the other tasks, and cleans up */
	bool is_flaky;	    /* known to miss now and then */
	bool is_repeated;   /* until it shows the bug, or the time is up */
	bool rests_on_spin; /* which proves nothing if it is switched out */
	bool tracks_events; /* which events are open is known only at run time */

	VECTOR(struct variable) variables;
	void *declared; /* a tree of their names */
	VECTOR(char *) strings;
};

static inline bool step_keeps(const struct step *step, enum value_kind kind)
{
	return step->kept & BIT(kind);
}

static inline bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* Every value that a claim names. */
struct values {
	struct value items[MAX_PREMISES + 2 * MAX_ALTERNATIVES * MAX_TERMS];
	size_t count;
};

/* plan.c */
struct values values_of(const struct claim *claim);
/* Of the last actor that got the name before operation `index`; NULL for the first task. */
const struct op *birth_of(const struct program *program, int64_t actor, size_t index);
bool spin_must_run(const struct emitter *emitter, size_t op);
bool stops_by_waiting(const struct emitter *emitter, const struct op *stop);
unsigned time_limit(const struct program *program); /* in seconds */
struct emitter emitter_new(const struct reproducer *reproducer);
void emitter_free(struct emitter *emitter);
bool claim_is_about(const struct claim *claim, enum value_kind kind); /* of its own operation */

/* text.c. Strings last as long as the emitter. */
const char *phrase(struct emitter *emitter, const char *pattern, ...) PRINTF_LIKE(2);
const char *phrase_from(struct emitter *emitter, struct text *text); /* empties the text */
const char *quoted(struct emitter *emitter, const char *foreign);    /* without the quotes */
void say(struct text *out, const char *pattern, ...) PRINTF_LIKE(2); /* and ends the line */
void fold_lines(const char *code, struct text *out);
void say_blank(struct text *out); /* unless a block has just begun, or there is one already */
void say_comment(struct text *out, const char *foreign); /* lines of a block comment */

/* names.c. Asking for a name declares the variable. */
const char *shared_variable(struct emitter *emitter, const char *type, const char *name);
const char *private_variable(struct emitter *emitter, const char *type, const char *name);
const char *event_variable(struct emitter *emitter, int64_t event);
const char *task_variable(struct emitter *emitter, int64_t actor);
const char *cgroup_variable(struct emitter *emitter, int64_t cgroup);
const char *watched_variable(struct emitter *emitter, int64_t index);
const char *yield_variable(struct emitter *emitter, size_t op);
const char *step_name(struct emitter *emitter, size_t op);
const char *value_in_c(struct emitter *emitter, struct value value);
const char *read_word_name(struct emitter *emitter, size_t op, int word);
bool read_fits_exactly(const struct emitter *emitter, size_t op);
void emit_variables(const struct emitter *emitter, struct text *out);

/* locals.c: declares a variable where it is set, if only that function uses it. */
void localize_variables(struct emitter *emitter, struct text *functions);

/* ring.c */
void plan_ring(struct emitter *emitter);
const char *records_value_name(struct emitter *emitter, struct value value);
const char *ring_value_in_c(struct emitter *emitter, struct value value);
void emit_ring_reading(struct emitter *emitter, const char *ring, struct text *out);

/* attr.c: declares the attributes of an open or a modify, and returns their name. */
const char *emit_attr(struct emitter *emitter, size_t index, struct text *out);
void emit_early_lookups(struct emitter *emitter, struct text *out);

/* counters.c: where the machine is not like the finder's, the reproducer cannot tell. */
void emit_counter_needs(struct emitter *emitter, struct text *out);
void emit_page_needs(struct emitter *emitter, const char *ring, const char *indent,
		     struct text *out);

/* op.c: an operation that has an `in_c`, and the clock readings around it. */
void emit_op(struct emitter *emitter, size_t index, const char *indent, struct text *out);
const char *move_in_c(struct emitter *emitter, int64_t cpu);
void emit_stamp(struct emitter *emitter, enum value_kind kind, size_t op, const char *indent,
		struct text *out);

/* tasks.c: a task's statements, from its birth or an exec to its end or its next exec. */
void emit_task(struct emitter *emitter, int actor, size_t from, struct text *out);
const char *task_function(struct emitter *emitter, const struct op *birth);
void emit_handlers(struct emitter *emitter, struct text *out);

/* functions.c: every function but the helpers. */
void emit_functions(struct emitter *emitter, struct text *out);
void emit_first_steps(struct emitter *emitter, struct text *out);
void emit_steps_after_exec(struct emitter *emitter, struct text *out);

/* check.c: statements that exit with 1 or 4, or else fall through. */
void emit_check(struct emitter *emitter, struct text *out);

/* helpers.c: the includes and the helpers that `code` uses. */
void emit_helpers(const char *code, bool is_supervised, struct text *out);
