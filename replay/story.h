/* The state of each actor and each event after each operation of a run, as the model has it. */
#pragma once

#include "program/trace.h"

enum {
	STORY_EVENTS = 6
};

enum condition {
	CONDITION_ABSENT,
	CONDITION_ACTIVE,   /* an actor can run; an event is enabled, and may be counting */
	CONDITION_WAITING,  /* an event is enabled, but its task, CPU or leader keeps it from
			       counting */
	CONDITION_HALTED,   /* stopped; disabled */
	CONDITION_ORPHANED, /* every task that an event followed has ended, or has shed it */
	CONDITION_BROKEN,   /* the error state */
	CONDITION_UNKNOWN,
	CONDITIONS,
};

struct scene {
	uint8_t actors[MAX_ACTORS], events[STORY_EVENTS]; /* enum condition */
	uint8_t touched;				  /* bits, by place in `events` */
};

struct story {
	struct scene *scenes; /* the caller frees them */
	size_t count;
	uint32_t opens[STORY_EVENTS]; /* the operations that opened the events that are followed */
	size_t event_count, events_left_out;
};

/*
 * Up to and including operation `last`. Without a trace, it is what a sound kernel would do. Of
 * too many events, those that were used latest are followed.
 */
struct story story_of(const struct features *features, const struct program *program,
		      const struct trace *trace, size_t last);
