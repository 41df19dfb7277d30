/* The moves from which a program is made. One that returns false has found nothing to do. */
#pragma once

#include "generators/draft.h"

enum {
	SHORTEST_TIMER = 250000, /* nanoseconds; an emulated guest drowns in faster interrupts */
	HIGHEST_FREQUENCY = 2000,
	MOST_HITS = 400,     /* of one workload */
	LONGEST_SPIN = 6000, /* microseconds */
	/* Both are slow. */
	MOST_EXECS = 3,
	MOST_HOTPLUGS = 2,
};

/* generate.c */
void take_step(struct draft *draft); /* changes, work and a look */

/* attributes.c */
void draw_attributes(struct draft *draft, struct op *open, bool will_map);
void draw_modest_request(struct draft *draft, struct op *open);
void draw_attr_size(struct draft *draft, struct op *open);
int64_t draw_period(struct draft *draft, const struct op *open);
void drop_what_is_lacking(const struct features *features, struct op *open);
/* Whether signals for its overflows would cause further overflows. */
bool signals_feed_back(const struct op *open);

/* opening.c */
void draw_source(struct draft *draft, struct op *open, enum source source);
bool draw_open(struct draft *draft, struct op *open, bool will_map);
uint64_t watched_variables(const struct model *model);
int free_watch(struct draft *draft); /* a variable that no breakpoint watches, or NONE */
bool open_one(struct draft *draft);
void open_anchor(struct draft *draft, int actor);

/* changes.c */
/* An operation of that kind, or its opposite, with arguments that suit the event. */
struct op draw_change(struct draft *draft, enum op_kind kind, struct handle handle);
bool change_something(struct draft *draft);

/* actors.c */
bool start_child(struct draft *draft, enum op_kind kind);
bool change_actors(struct draft *draft, enum op_kind kind);
void start_unprivileged_child(struct draft *draft);

/* work.c */
struct op draw_work(struct draft *draft, struct event *event, int actor);
void work_for(struct draft *draft, struct event *event, int actor);
void work(struct draft *draft);

/* looks.c */
void look(struct draft *draft);
void look_at_everything(struct draft *draft);
/* Closes or unmaps the event, or every event if it is NULL, wherever an actor can. */
void let_go(struct draft *draft, enum op_kind kind, const struct event *event);
void release_everything(struct draft *draft);

/* mistakes.c */
bool make_mistake(struct draft *draft);

/* fault_injection.c */
bool inject_fault(struct draft *draft);

/* races.c */
/* Another actor that holds the event, on the CPU that the worker is not on; or NONE. */
int find_rival(struct draft *draft, struct event *event, int worker);
void append_racing(struct draft *draft, struct op op);
void append_on_event(struct draft *draft, enum op_kind kind, struct event *event, int actor);
void append_open(struct draft *draft, int actor);
bool race_tamely(struct draft *draft);
void race_wildly(struct draft *draft); /* the model cannot follow, so nothing may come after */

/* pairs.c */
void append_delay(struct draft *draft, int actor);
void leave_one_holder(struct draft *draft, struct event *event, int holder);
void race_pair(struct draft *draft); /* likewise */

/* teardown.c */
void race_teardown(struct draft *draft); /* likewise */

/* blind.c, which uses neither the model nor the profile */
void write_blindly(struct draft *draft, uint64_t sources);
