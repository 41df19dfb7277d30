/* The memory that the runner and all actors share. It outlives an actor's exec. */
#pragma once

#include "program/fragments/bpf.h"
#include "program/trace.h"

/* A process's open events. */
struct descriptors {
	int fd[MAX_EVENTS];
	uint32_t opened_by[MAX_EVENTS];
};

struct arena {
	int turn;
	pid_t first_actor;
	bool spins, counts_faults;
	uint32_t op_count;
	size_t size; /* of the part that this program can use */
	int cgroups[CGROUPS];
	struct bpf_reader reader;
	struct trace_header header;
	size_t results_at, others_at, data_at, saved_at;
	struct op ops[];
};

bool arena_create(void);
bool arena_attach(void); /* after an exec */
struct arena *arena_get(void);

/* Lays out a program. False if it is malformed. */
bool arena_load(const void *request, size_t size);
void arena_unload(struct text *reply);
/* Unmaps what this program cannot use, so that faulting everything in is cheap. */
void arena_trim(void);

struct program arena_program(void);
struct result *arena_result(size_t op);
uint64_t arena_others(size_t op); /* the actors that it ends or stops */
struct descriptors *arena_saved_descriptors(int actor);
void arena_yield(size_t op, const void *bytes, size_t size);
