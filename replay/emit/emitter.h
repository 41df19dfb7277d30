/* What the parts of the emitter share. */
#pragma once

#include <ctype.h>

#include "replay/emit/reproducer.h"

#define FIRST_PASSED_FD 500 /* where the image after an exec may find the events */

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
	uint32_t first_word;	 /* the lowest of those that it uses, if it uses any */
	uint64_t used_words;	 /* bits, for the first 64 */
	const char *lone_word;	 /* C for just that one, where it needs no helper */
	unsigned ordinal;	 /* among the operations of its kind, from 1; 0 if it is alone */
	unsigned reading;	 /* among the readings that the check uses, from 1 */
	const struct op *opener; /* of the event that it names */
	unsigned open_args;	 /* bits: the arguments that name an event that is open */
	unsigned life;		 /* of a birth: how many actors had that name before */
	uint64_t stops;		 /* the actors that it stops */
	struct turn turn_before; /* the one that ends before its own */
	bool is_read_in_place;
};

struct variable {
	const char *type, *name, *initial;
	bool is_shared;
};

/* How the check gets at a ring's records, from the most general way to the plainest. */
enum ring_reading {
	RING_IS_COPIED,
	RING_IS_WALKED, /* in place, by a loop that picks out what the check uses */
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

	const struct op *hold; /* NULL unless it names a place */
	enum ring_reading ring_reading;
	VECTOR(struct value) ring_values; /* that the check uses, unless the ring is copied */
	VECTOR(struct variable) attrs;	  /* in the block that is being written, by their fields */

	uint64_t open_flags;	       /* of all opens */
	uint64_t sysctls;	       /* that it sets */
	uint64_t actors;	       /* that do something */
	uint64_t killed;	       /* actors */
	uint64_t sleepers;	       /* processes that do nothing, and need no function */
	uint64_t cgroups, named_tasks; /* sets of what the C refers to */
	VECTOR(int) events;	       /* likewise, in order */
	bool reuses_names;	       /* of actors */
	bool has_race, has_exec, has_handlers, takes_turns, catches_signals, counts_faults;
	const struct op *awaited_exit; /* of a child that needs no turns, but only a wait() */
	bool uses_semaphores;	       /* for the turns, where each goes to one task that sleeps */
	bool shares_memory;	       /* several processes, or several images, keep values */
	bool passes_only_events;       /* across an exec, so that it needs no shared memory */
	bool has_own_signal_handler;   /* which notes just what the check uses */
	bool watches_low_page;	       /* at an address that lasts, and that 32 bits reach */
	bool changes_machine, defers_callchains, has_marker, has_grandchildren;
	bool runs_in_child; /* main() goes on as the first task in a child */
	bool is_supervised; /* and then cleans up */
	bool ends_group;    /* and before that kills the other processes */
	bool must_finish;   /* being killed or stuck is the bug */
	bool is_flaky;	    /* known to miss now and then */
	bool is_repeated;   /* until it shows the bug, or the time is up */
	bool rests_on_spin; /* which proves nothing if it is switched out */
	bool retries_spin;  /* since it is so short that it may be switched out throughout */
	bool tracks_events; /* which events are open is known only at run time */

	VECTOR(struct variable) variables;
	void *declared; /* a tree of their names */
	VECTOR(char *) strings;
};

static inline bool step_keeps(const struct step *step, enum value_kind kind)
{
	return step->kept & BIT(kind);
}

static inline bool carries_hold(const struct emitter *emitter)
{
	return emitter->hold && !emitter->reproducer->longest_delay;
}

/* The turns are all that its processes share. */
static inline bool maps_turns(const struct emitter *emitter)
{
	return emitter->takes_turns && !emitter->shares_memory && emitter->of_kind[OP_FORK];
}

static inline bool is_one_task(const struct emitter *emitter)
{
	return !emitter->of_kind[OP_FORK] && !emitter->of_kind[OP_THREAD];
}

/* A finding names its architecture, and needs no code for another. */
static inline bool knows_arch(const struct emitter *emitter)
{
	const struct reproducer *reproducer = emitter->reproducer;

	return reproducer->title && reproducer->features->arch[0] && !reproducer->is_difference;
}

static inline int last_actor(const struct emitter *emitter)
{
	return 63 - __builtin_clzll(emitter->actors | 1);
}

static inline bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static inline bool is_in_tree(const struct emitter *emitter)
{
	return emitter->reproducer->selftest && emitter->reproducer->selftest->is_in_tree;
}
