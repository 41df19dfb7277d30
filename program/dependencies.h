/* What each operation rests on, so that a part of a program can be made to stand alone. */
#pragma once

#include "program/program.h"

#define NO_OP UINT32_MAX

enum need {
	NEED_ACTOR,   /* its birth */
	NEED_SUBJECT, /* the open, dup or mmap that it works on */
	NEED_OTHER,   /* likewise its group, or where its output goes */
	NEED_CONTEXT, /* the birth of its target, or the workload of a handler */
	NEED_UNDOING, /* what closes, unmaps, continues or ends what it begins */
	NEEDS,
};

/* Operations go by their index, and NO_OP is none. */
struct dependency {
	uint32_t needs[NEEDS];
	uint32_t event;	 /* the open of the event that it is about */
	uint32_t family; /* the same for all events that a group or a ring ties together */
	bool is_lasting; /* what it began is there at the program's end */
};

/* One for each operation. The caller frees them. */
struct dependency *dependencies_of(const struct program *program);
/* Adds to the kept operations all that they need. */
void dependencies_complete(const struct dependency *dependencies, size_t count, bool *kept);

/* The kept operations, repaired. */
struct program program_slice(const struct program *program, const bool *kept);
