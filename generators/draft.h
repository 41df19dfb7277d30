/*
 * A program in the making, and the model that says where it has got to.
 * A move that is made on it, and returns false, has found nothing to do.
 */
#pragma once

#include "generators/profile.h"
#include "model/model.h"

enum {
	MOST_ACTORS = 4,
	MOST_NAMES = 64, /* of events */
	NEVER_OPENED = MOST_NAMES - 1,
	SHORTEST_TIMER = 250000, /* nanoseconds; an emulated guest drowns in faster interrupts */
	HIGHEST_FREQUENCY = 2000,
	MOST_HITS = 400,     /* of one workload */
	LONGEST_SPIN = 6000, /* microseconds */
	/* Both are slow. */
	MOST_EXECS = 3,
	MOST_HOTPLUGS = 2,
};

#define EVERYONE UINT64_MAX

struct draft {
	const struct features *features;
	struct random random;
	struct profile profile;
	struct program program;
	struct model *model;
	struct task_set task_set; /* ahead of the model's while a race or a handler is written */
	struct event *focus;	  /* the event that the present step is about */
	int newcomer; /* who has just been started, moved or replaced by exec; or NONE */
	int names;    /* of events, given out so far */
	uint32_t races;
};

/* How an actor refers to an event. */
struct handle {
	struct event *event; /* NULL if none was found */
	int actor, name;
};

/* With no model yet. */
struct draft draft_new(const struct features *features, struct random random);

/* Each is false, and adds nothing, if the operation cannot come next, the kernel lacks it, or its
 * race could not be judged. */
bool draft_append(struct draft *draft, struct op op); /* without stepping the model */
bool draft_add(struct draft *draft, struct op op);
bool draft_try(struct draft *draft, struct op op); /* only if it can succeed */

void draft_catch_up(struct draft *draft);
bool is_bound_to_fail(struct draft *draft, const struct op *op);

struct op op_on(enum op_kind kind, struct handle handle, int64_t value);

bool chance(struct draft *draft, unsigned percent);
bool tends_to(struct draft *draft, enum habit habit);
int64_t between(struct draft *draft, int64_t low, int64_t high);
uint64_t some_of(struct draft *draft, uint64_t bits, unsigned percent);
int64_t pick_number(struct draft *draft, const int64_t *numbers, size_t count);
#define one_of(draft, ...)                                                                         \
	pick_number(draft, (const int64_t[]){ __VA_ARGS__ },                                       \
		    sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))
int64_t symbol_at_random(const struct symbol *symbols, struct random *random);
int64_t draw_argument(struct draft *draft, const struct arg_spec *spec);

/* One of `actors` that is ready, or NONE. It is often the last to act, which saves a hand-off. */
int pick_actor(struct draft *draft, uint64_t actors);
/* Likewise, but any ready actor if none of `actors` is. */
int prefer_actor(struct draft *draft, uint64_t actors);
/* The actors that have a child event of the event; everyone if it is on a CPU, or is NULL. */
uint64_t watched_by(const struct event *event);
/* Any event but those that only stop contexts from being swapped; NULL if there is none. */
struct event *pick_event(struct draft *draft);
bool is_anchor(const struct event *event);
uint64_t watched_variables(const struct model *model);
int free_watch(struct draft *draft); /* a variable that no breakpoint watches, or NONE */

/* Whether poll and SIGIO would tell that it has no counter. */
static inline bool signals_errors(const struct draft *draft, const struct event *event)
{
	return offers(draft->features, FEATURE_POLL_ERROR) && event->attr.pinned &&
	       event->shares_pmu;
}

static inline bool may_signal(const struct draft *draft, const struct event *event)
{
	return is_sampling(event) || event->attr.watermark || signals_errors(draft, event);
}

int any_cpu(struct draft *draft);
int other_cpu(struct draft *draft, int actor); /* than the one that it is on */

struct handle find_descriptor(struct draft *draft, struct event *event, uint64_t actors);
/* A descriptor or a mapping, whichever that kind of operation takes. */
struct handle find_handle(struct draft *draft, enum op_kind kind, struct event *event,
			  uint64_t actors);
