/* The events, as the model has them at present. */
#pragma once

#include <linux/hw_breakpoint.h>
#include <time.h>

#include "model/facts.h"

/* Steps through the open events. */
#define for_each_event(each, model)                                                                \
	for (struct event **each##_at = (model)->events.items, *each;                              \
	     each##_at && each##_at < (model)->events.items + (model)->events.count &&             \
	     ((each) = *each##_at);                                                                \
	     each##_at++)

/* Through those of the event's group, itself included. */
#define for_each_member(each, model, event)                                                        \
	for_each_event(each, model)                                                                \
		if (((each)->leader ?: (each)) == ((event)->leader ?: (event)))

static inline struct actor *process_of(struct model *model, int actor)
{
	return &model->actors[model->task_set.process[actor]];
}

static inline bool is_mapped(const struct event *event)
{
	for_each_in_array(mappings, event->mappings)
		if (*mappings)
			return true;
	return false;
}

/* The event that an actor's descriptor, or its mapping, stands for; NULL if none. */
struct event *model_event(const struct model *model, int actor, int64_t name);
struct event *model_mapped_event(const struct model *model, int actor, int64_t name);
struct event *model_subject(const struct model *model, const struct op *op);

struct expectation model_expect(struct model *model, const struct op *op);

static inline struct event *leader_of(struct event *event)
{
	return event->leader ?: event;
}

static inline bool is_in_task(const struct event *event, int actor)
{
	return event->task != NONE && event->covers & BIT(actor);
}

static inline bool is_sampling(const struct event *event)
{
	return event->attr.sample_period != 0;
}

static inline bool watches_code(const struct event *event)
{
	return event->source == SOURCE_BREAKPOINT && event->attr.bp_type == HW_BREAKPOINT_X;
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

static inline int group_size(const struct model *model, const struct event *event)
{
	return group_members(model, event, (struct event *[MAX_MEMBERS]){ 0 });
}

static inline int64_t read_size(const struct model *model, const struct event *event)
{
	return INT64_C(8) * read_layout(event->attr.read_format, group_size(model, event)).words;
}

/* The workload that the event counts exactly, or OP_KINDS. */
enum op_kind event_workload(const struct event *event);
/* Whether it counts that kind of work; a breakpoint counts more than one. */
bool event_is_for(const struct event *event, const struct op *work);
/* Whether the event, as far as its state and its target go, counts what this actor does. */
enum certainty event_follows(const struct model *model, const struct event *event, int actor);
/* The child event that would count it. */
struct child_event *event_child(struct event *event, int actor);

enum certainty child_is_on(const struct event *event, int actor); /* by its own switch */
enum certainty child_is_enabled(const struct event *event, int actor);
enum certainty child_is_scheduled(const struct event *event, int actor);
enum certainty event_is_placed(const struct model *model, const struct event *event, int actor);
enum certainty event_listens(const struct model *model, const struct event *event, int actor);
bool event_may_be_enabled(const struct event *event); /* any child event of it */
bool event_is_foreign(const struct event *event);
bool event_has_children(const struct event *event);
clockid_t attr_clock(const struct perf_attr *attr);
void event_note(struct event *event, enum bearing bearing, enum op_kind kind);
/* The event's other tasks that may run during a call, beside its caller or by preempting it. */
uint64_t event_rivals(const struct model *model, const struct event *event, int caller);
/* Whether a call may meet the event being scheduled in or out on another CPU. */
bool may_meet_switch(const struct model *model, const struct event *event, int caller);
void group_give_up(struct model *model, struct event *event, enum blind_spot spot);
void group_changed(struct model *model, struct event *event);

static inline bool passes_filter(const struct event *event, int64_t argument)
{
	return event->filter == NONE || (event->filter == FILTER_ZERO) == (argument == 0);
}
