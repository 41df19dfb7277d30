/* How the model calls a known bug's record, and what that is written with. */
#pragma once

#include <errno.h>

#include "base/clock.h"
#include "model/internal.h"

enum question {
	SEES_HIT,	/* does the event count what the actor does? */
	RECOUNTS_HIT,	/* does more than one of its child events? */
	WRITES_PAGE,	/* is the page of a member that waits for a counter refreshed? */
	FITS,		/* does the leader's group get its counters? */
	GETS_TURN,	/* does rotation get round to it? */
	REPORTS_SHARE,	/* does an exiting child write PERF_RECORD_READ? */
	DEFERS,		/* does the sample leave the user part of its callchain for later? */
	SIGNALS_WAKEUP, /* does a ring's wakeup send SIGIO? */
	TICK_ADAPTS,	/* does a tick adjust its period? */
	IS_TOLD,	/* does it get the side-band records that it asks for? */
	UNLINKS, /* does the actor's child event lose the program of a link that is closed? */
	REFUSES_LEADER,	 /* is an open refused that names this event, which has left its task? */
	REFUSES_ASTRIDE, /* is one refused whose breakpoint spans two words? */
	/* Of an open, which has no event yet: does that take privilege? */
	GUARDS_CALLCHAIN,
	GUARDS_TEXT_POKE,
	GUARDS_FILTER, /* likewise, of a SET_FILTER */
};

/*
 * BEFORE_OP     `op` is about to act on `event`, which may be NULL
 * AFTER_OP      it has, or it `has_failed`; for an open, `event` is the new one
 * ON_SETTLE     each open event, whenever time may pass
 * ON_SWITCH_ON  the actor's event, which may have been off, is switched on
 * ON_PROMOTE    it is on, and the leader that may have held it back is gone
 * ON_RESET      its counts are about to be cleared; `reset` is the zero that follows
 * ON_CLONE      the actor, a new child, has inherited it into a context that may be swapped
 * ON_CHILD_END  the actor's event is freed; with NONE, that of a child whose fork failed
 * ON_HIT        a sampling event is about to count
 * ON_QUESTION   `answer` is a sound kernel's to `question`
 * ON_FACT       the oracles are about to hear `fact`
 */
struct scene {
	struct model *model;
	const struct op *op;
	struct event *event;
	int actor;
	bool has_failed;
	struct observation *reset;
	uint64_t signal_in; /* ON_HIT: the hits until the SIGIO that the trace shows, or 0 */
	enum question question;
	enum certainty answer;
	struct fact *fact;

	int bug;
	bool has_met; /* this bug's precondition has held for `event` before */
};

/* For the model. */
void model_tell(struct model *model, struct fact fact);
#define tell_fact(model, of_kind, shown_by, about, ...)                                            \
	model_tell(model,                                                                          \
		   (struct fact){ .kind = of_kind, .op = shown_by, .event = about, __VA_ARGS__ })
void call_hooks(struct model *model, enum hook hook, struct scene *scene);
#define tell_bugs(model, hook, ...)                                                                \
	((model)->imitated ? call_hooks(model, hook, &(struct scene){ __VA_ARGS__ }) : (void)0)
enum certainty ask_bugs(struct model *model, enum question question, struct event *event, int actor,
			enum certainty answer);
void memos_free(struct memos *memos);

/* For ON_QUESTION: answers that one with NO. */
bool bug_denies(struct scene *scene, enum question question);
/* For ON_QUESTION: once the precondition has held, the event may miss any hit. */
bool bug_may_miss_hits(struct scene *scene);
/* What the bug remembers about an event, or with NULL about the run. It begins as zeroes. */
void *bug_memo(struct scene *scene, struct event *event, size_t size);
#define MEMO(scene, event, type) (*(type *)bug_memo(scene, event, sizeof(type)))
/* Where chance decides between predictions, the trace may say which came true. */
bool bug_peek(struct scene *scene, struct value value, int64_t *number);
/* The fact's observation, or its interval, if it is about one. */
struct observation *scene_observation(const struct scene *scene);
struct interval *scene_interval(const struct scene *scene);
/* Whether the observation is a call's that may meet a switch of the event. */
bool read_may_meet_switch(const struct scene *scene, const struct observation *read);
/* Whether an interrupt may take the event's group off the PMU in the middle of a call. */
bool may_be_interrupted(const struct model *model, struct event *event);

static inline bool is_from_page(const struct observation *seen)
{
	return seen && (seen->channel == CHANNEL_USER_PAGE || seen->channel == CHANNEL_COUNTER);
}

static inline bool follows_cgroup(const struct event *event)
{
	return event->cgroup != NONE && event->cpu >= 0 && event->cpu < GUEST_CPUS &&
	       child_is_on(event, 0) != NO;
}

/* Whether the event is a CPU's, and has none of the flags that every is_sb_event() knows. */
static inline bool may_be_off_sb_list(const struct event *event)
{
	const struct perf_attr *attr = &event->attr;

	return event->task == NONE && !attr->mmap && !attr->mmap_data && !attr->mmap2 &&
	       !attr->comm && !attr->comm_exec && !attr->task && !attr->ksymbol &&
	       !attr->context_switch && !attr->text_poke && !attr->bpf_event;
}

/* The fact's interval, if it is of a time, and the event of a CPU may have been on in it. */
static inline struct interval *scene_time_while_on(const struct scene *scene)
{
	struct interval *span = scene_interval(scene);

	return span && span->quantity != COUNT &&
			       (child_is_on(scene->event, 0) != NO ||
				scene->event->switched_at >= span->first->start.step)
		       ? span
		       : NULL;
}

/* Whether the fact is the result of an mmap that the limits on locked memory apply to. */
static inline bool is_limited_mmap(const struct scene *scene)
{
	return scene->fact->kind == FACT_CALL &&
	       (scene->op->kind == OP_MMAP || scene->op->kind == OP_MMAP_AUX) &&
	       scene->model->task_set.unprivileged & BIT(scene->op->actor);
}

/* For ON_FACT: perf_event_mlock_kb may be used up, so that whole rings are the process's. */
static inline bool bug_charges_process(struct scene *scene)
{
	struct model *model = scene->model;
	const struct op *op = scene->op;
	bool is_mmap = is_limited_mmap(scene);
	uint64_t kilobytes = 0;

	if (!is_mmap &&
	    (scene->fact->kind != FACT_RESOURCES || scene->fact->resources->maps_nothing))
		return false;
	for_each(ring, &model->rings)
		if ((*ring)->mappers & BIT(model->task_set.process[op->actor]))
			kilobytes += (uint64_t)ring_kilobytes(model, *ring);
	if (!is_mmap)
		scene->fact->slack.above += (int64_t)kilobytes;
	else if (kilobytes +
			 (((uint64_t)op->arg[MMAP_PAGES] + 1) * model->features->page_size >> 10) >
		 process_of(model, op->actor)->memlock_kb)
		may_fail(scene->fact->call, EPERM);
	return true;
}

/* bounds.c: in nanoseconds and counts, by the trace's clock readings, up to the end of `op`. */
int64_t bounded_product(int64_t a, int64_t b);
int64_t time_between(const struct model *model, size_t first, size_t op);
int64_t time_since_boot(const struct model *model, size_t op);
int64_t most_time(const struct model *model, const struct event *event, size_t op);
int64_t most_count(const struct model *model, const struct event *event, size_t op);
/* By the model: what the living and the dead have counted since the last reset. */
struct range counted_since_reset(const struct event *event);
