/* What happened when a program ran, without judgement. */
#pragma once

#include "program/coverage.h"
#include "program/program.h"

enum {
	TRACE_VERSION = 1,
	MAX_TRACE_DATA = 3 << 20,
	MAX_PLACES_SIZE = 8 << 10, /* of the text that a hold with no place yields */
	READ_FILLER = 0x5a,	   /* what a read's buffer holds before the call */
	NOT_MAPPED = -4096, /* the result of an operation that was skipped for want of a ring */
};

struct result {
	int64_t value;	       /* the call's, or minus its errno */
	uint64_t begin, end;   /* CLOCK_MONOTONIC around it */
	uint32_t offset, size; /* what it yielded, in the trace's data */
	uint32_t progress;     /* in a handler: how far the workload had come */
	uint32_t is_done;
};

enum ending {
	ENDING_COMPLETE,
	ENDING_ABANDONED, /* an actor could not be started, signalled or replaced */
	ENDING_TIME_LIMIT,
	ENDING_STARVED, /* the limit came while the host starved the guest: only the host knows */
	ENDINGS,
};

/* The executor's reply starts with this; the results and then the data follow. */
struct trace_header {
	uint32_t ending, data_size;
	int32_t tids[MAX_ACTORS];
	uint64_t spoils_guest; /* the run broke something that only a boot mends */
	uint64_t lowered_rate; /* what the kernel itself made of perf_event_max_sample_rate, or 0 */
};

/* How a program is to be run. All zeroes is as its reproducer would run. */
struct manner {
	uint32_t covers;	     /* enum coverage_kind */
	uint32_t reuses_first_actor; /* t0 may be the process that played it before */
};

/* The executor's request starts with this; the operations follow. */
struct request_header {
	uint16_t spins, is_untuned;
	uint32_t op_count;
	struct manner manner;
};

struct trace {
	struct trace_header header;
	struct result *results; /* one for each operation */
	size_t count;
	struct text data;
};

extern const char *const ending_names[ENDINGS];

struct trace trace_new(size_t op_count);
struct trace trace_copy(const struct trace *trace);
void trace_free(struct trace *trace);
const void *trace_yielded(const struct trace *trace, size_t op);

/* How many operations come before the first that did not finish. */
size_t trace_finished(const struct trace *trace, const struct program *program);
/* A missing feature is never a bug: nothing is claimed from the first operation that needs one. */
size_t trace_judgeable(const struct trace *trace, const struct program *program,
		       const struct features *features);

void request_encode(const struct program *program, struct manner manner, struct text *out);
/* A view of what was encoded: not to be freed. */
struct program request_program(const struct text *request);
bool trace_decode(struct trace *trace, const struct program *program, const struct text *reply);

/* A stored trace holds all that is needed to judge it again. */
struct recording {
	struct features features;
	struct program program;
	struct trace trace;
};

void recording_print(const struct recording *recording, struct text *out);
bool recording_parse(struct recording *recording, const char *name, const struct text *text,
		     struct error *error);
void recording_free(struct recording *recording);
