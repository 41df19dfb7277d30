/* What the model tells the oracles, as it follows a run. */
#pragma once

#include "model/state.h"
#include "program/layout.h"

/* The words that `signals` yields. */
enum {
	SIGNALS_COUNT,
	SIGNALS_CODE,
	SIGNALS_FD,
	SIGNALS_TRAPS,
	SIGNALS_TRAP_DATA,
	SIGNALS_TRAP_ADDRESS,
	SIGNALS_TRAP_TYPE,
	SIGNALS_TRAP_FLAGS,
};

/* And those of `fdinfo`. */
enum {
	FDINFO_TYPE,
	FDINFO_PMU_TYPE,
	FDINFO_CONFIG,
	FDINFO_CONFIG1,
	FDINFO_CONFIG2,
	FDINFO_CONFIG3,
	FDINFO_CONFIG4,
};

#define MAX_DRAIN_BYTES sizeof((struct records){ 0 }.data)

/* How a call may end. */
struct expectation {
	bool is_unknown, must_fail, is_about_privilege;
	const char *reason; /* why it must fail */
	unsigned faults;    /* how many such reasons there are */
	size_t error_count;
	int errors[MAX_ALTERNATIVES + 1];
};

struct read_fact {
	struct read_layout layout;
	int members;
	bool is_short; /* the buffer cannot hold the result */
	enum certainty is_in_error;
};

/* One quantity of one event, from one observation to a later one. */
struct interval {
	const struct observation *first, *last;
	enum quantity quantity;
	struct sum growth;
	bool has_floor, has_ceiling; /* whether a lower, or an upper, bound applies to the growth */
	bool may_have_run, may_have_waited;
	struct sum longest, shortest; /* how long it was enabled (for ENABLED) or running */
	struct range hits;
	struct premise had_its_turn; /* of a multiplexed event; its value may be absent */
};

/* Two events that share the PMU: a read of the fact's, and an earlier read of the other. */
struct neighbours {
	const struct observation *own, *others;
	const struct event *other;
};

struct identity {
	struct value id;
	enum channel channel;
	const struct event *other; /* another event whose id is known, or NULL */
};

/* What one drain took from a ring. */
struct batch {
	const struct ring *ring;
	struct premises is_roomy; /* under these, nothing was dropped for want of room */
	bool is_intact;		  /* nothing can have been overwritten */
	struct sum longest;	  /* how long its one sampler can have run */
};

/* One record whose origin is known. */
struct record_fact {
	unsigned type;
	uint32_t nth;
	const struct perf_event_header *seen; /* NULL when predicting */
	const struct burst *burst;	      /* NULL if no workload caused it */
	uint64_t hit;			      /* of the workload, counting from 1; 0 if unknown */
	int members;
	int actor, cpu;		    /* where it was written; NONE if that is unknown */
	bool may_have_other_stream; /* through a known bug */
	bool may_have_stale_end;    /* likewise, in place of its sample_id */
	struct sample_layout layout;
	struct value clock_before, clock_after; /* readings of the event's own clock */
};

struct lost_fact {
	struct value lost;
	struct range due;
	bool is_of_group;
};

struct poll_fact {
	bool hangs_up;
	enum certainty is_ready, is_in_error;
};

struct resources_fact {
	struct value free_slots_before; /* absent unless both times no breakpoint was open */
	bool maps_nothing;
	struct range pinned_kb;
};

enum fact_kind {
	FACT_CALL,
	FACT_READ,
	FACT_OBSERVATION,
	FACT_INTERVAL,
	FACT_NEIGHBOURS,
	FACT_IDENTITY,
	FACT_LOST,
	FACT_BATCH,
	FACT_RECORD,
	FACT_SIGNALS,
	FACT_ERROR_SIGNAL,
	FACT_HANDLER,
	FACT_POLL,
	FACT_FDINFO,
	FACT_REMAP,
	FACT_RESOURCES,
	FACT_SLEEPER,
	FACT_AUX,
	FACT_PULSES,
	FACT_RETURN,
	FACT_KINDS,
};

struct fact {
	enum fact_kind kind;
	const struct model *model;
	size_t op;			 /* the operation that shows it */
	const struct event *event;	 /* NULL if it is about none */
	const struct premises *premises; /* besides the model's; may be NULL */
	struct slack slack;		 /* for every claim about it */
	union {
		struct expectation *call;
		const struct read_fact *read;
		struct observation *observation;
		struct interval *interval;
		const struct neighbours *neighbours;
		const struct identity *identity;
		const struct lost_fact *lost;
		const struct batch *batch;
		struct record_fact *record;
		struct mailbox *signals;
		uint64_t
			due_at; /* of a handler: the hit at which its signal is sent; 0 for never */
		const struct poll_fact *poll;
		const struct resources_fact *resources;
		const struct sum *pulses; /* what all counters of them say */
	};
};

static inline const struct op *op_of(const struct fact *fact)
{
	return &fact->model->program->items[fact->op];
}

static inline struct sum difference(struct value later, struct value earlier)
{
	struct sum sum = just(later);

	sum_add(&sum, -1, earlier);
	return sum;
}

/* From the beginning of one operation to the end of another. */
static inline struct sum elapsed(size_t first, size_t last)
{
	return difference(value_of(VALUE_END, last), value_of(VALUE_BEGIN, first));
}

static inline struct premises given(struct value value, enum relation relation, int64_t bound)
{
	return (struct premises){ 1, { { value, relation, bound } } };
}

/* The premise that a read did not meet the error state. */
static inline struct premise is_not_empty(size_t read)
{
	return (struct premise){ value_of(VALUE_RESULT, read), IS_UNEQUAL, 0 };
}

static inline struct value field_of(const struct fact *fact, int offset, size_t size,
				    const char *name)
{
	return (struct value){ .kind = VALUE_FIELD,
			       .op = (uint32_t)fact->op,
			       .type = (uint16_t)fact->record->type,
			       .nth = fact->record->nth,
			       .offset = offset,
			       .size = (uint8_t)size,
			       .name = name };
}

/* A PERF_SAMPLE_* field of the fact's record, or its first `size` bytes; absent if it has none. */
static inline struct value sampled(const struct fact *fact, uint64_t field, size_t size,
				   const char *name)
{
	int offset = record_offset(fact->record->type, &fact->event->attr, field);

	return offset && !fact->record->may_have_stale_end ? field_of(fact, offset, size, name)
							   : (struct value){ 0 };
}

static inline struct value field_named(const struct fact *fact, const char *name)
{
	const struct record_field *field = record_field_named(fact->record->type, name);

	return field_of(fact, field->offset, (size_t)field->size, name);
}

/* The actor's number, as the fact's event has to give it. */
static inline struct sum tid_of(const struct fact *fact, int actor)
{
	int only = fact->event->confined_to;

	return only == NONE ? just(value_of(VALUE_TID, (size_t)actor)) : constant(actor == only);
}

static inline struct sum pid_of(const struct fact *fact, int actor)
{
	return tid_of(fact, fact->model->task_set.process[actor]);
}

/* The operation that caused the fact's record, or NULL. */
static inline const struct op *cause_of(const struct fact *fact)
{
	return fact->record->burst ? &fact->model->program->items[fact->record->burst->at.op]
				   : NULL;
}

/* A word that it yielded, by its name in operations.h. */
static inline struct value yielded(const struct fact *fact, const struct op *op, const char *name)
{
	const char *const *words = op_spec(op)->yields.words;
	size_t nth = 0;

	while (words[nth] && strcmp(words[nth], name) != 0)
		nth++;
	return word_of((size_t)(op - fact->model->program->items), nth, name);
}

/* So many words on, in a read's buffer or in a record; absent for NONE. */
static inline struct value word_after(struct value first, int words, const char *name)
{
	if (words == NONE)
		return (struct value){ 0 };
	if (first.kind == VALUE_FIELD)
		first.offset += 8 * words;
	else
		first.nth += (uint32_t)words;
	first.name = name;
	return first;
}
