/* What a sound kernel would do. The model makes no system call. */
#pragma once

#include "model/facts.h"

/*
 * With a trace the model follows what happened; without one it predicts. The program may grow
 * between calls of model_advance(). Set `imitated` and `listener` before the first.
 */
struct model *model_new(const struct features *features, const struct program *program,
			const struct trace *trace);
void model_delete(struct model *model);

/* Up to operation `end`, which must not be inside a race or a workload's handlers. */
void model_advance(struct model *model, size_t end);

/* The results that a sound kernel would most likely give, and nothing that they yield. */
struct trace model_predict(const struct features *features, const struct program *program);

/* The event that an actor's descriptor, or its mapping, stands for; NULL if none. */
struct event *model_event(const struct model *model, int actor, int64_t name);
struct event *model_mapped_event(const struct model *model, int actor, int64_t name);

struct expectation model_expect(struct model *model, const struct op *op);

static inline struct event *leader_of(struct event *event)
{
	return event->leader ?: event;
}

static inline bool is_sampling(const struct event *event)
{
	return event->attr.sample_period != 0;
}

static inline bool counts_cycles(const struct event *event)
{
	return event->encoding && event->attr.type == PERF_TYPE_HARDWARE &&
	       event->attr.config == PERF_COUNT_HW_CPU_CYCLES;
}

/* Counts a blind spot if the condition holds, and returns the condition. */
static inline bool is_blind(const struct model *model, enum blind_spot spot, bool condition)
{
	if (condition && model->blind && !model->is_lost)
		model->blind[spot]++;
	return condition;
}

/* The leader first, then the others as they joined. Returns how many there are in all. */
int group_members(const struct model *model, const struct event *event,
		  struct event *members[MAX_MEMBERS]);

/* The workload that the event counts exactly, or OP_KINDS. */
enum op_kind event_workload(const struct event *event);
/* Whether the event, as far as its state and its target go, counts what this actor does. */
enum certainty event_follows(const struct model *model, const struct event *event, int actor);
/* The child event that would count it. */
struct child_event *event_child(struct event *event, int actor);
