/* The memory that the runner and all actors share. It outlives an actor's exec. */
#pragma once

#include "program/fragments/bpf.h"
#include "program/trace.h"

enum {
	ARENA_FD = 900 /* the executor's other lasting descriptors follow it */
};

/* A process's open events. */
struct descriptors {
	int fd[MAX_EVENTS];
	uint32_t opened_by[MAX_EVENTS];
};

/* The part of the program that concerns the latest actor of some name. */
struct life {
	struct turn born_in;
	size_t end;	   /* after its last operation */
	int32_t first_tid; /* of the first actor of that name, once there is a second */
};

struct arena {
	int turn;
	pid_t first_actor;
	bool spins, counts_faults;
	bool awaits_new_actor; /* the last program's first actor has left this one to another */
	struct manner manner;
	uint32_t op_count, event_names;
	uint32_t sent_opened_by; /* of the descriptor in the socket */
	size_t size;		 /* of the part that this program can use */
	int cgroups[CGROUPS];
	struct bpf_reader reader;
	struct trace_header header;
	struct life lives[MAX_ACTORS];
	size_t results_at, others_at, data_at, saved_at;
	struct op ops[];
};

extern struct arena *arena;

bool arena_create(void);
bool arena_attach(void); /* after an exec */

/* Lays out a program. False if it is malformed. */
bool arena_load(const void *request, size_t size);
void arena_unload(struct text *reply);
/* Unmaps what this program cannot use, so that faulting everything in is cheap. */
void arena_trim(void);
bool arena_untrim(void);

struct program arena_program(void);
struct result *arena_result(size_t op);
uint64_t arena_others(size_t op); /* the actors that it ends or stops */
/* Makes ready for the actor that the operation starts. */
void arena_begin_life(size_t op, const struct turn *turn);
struct descriptors *arena_saved_descriptors(int actor);
void arena_yield(size_t op, const void *bytes, size_t size);
