/* Who can act: the rules that a program must keep so that it can be run to its end. */
#pragma once

#include "program/op.h"

/* Sets of actors are bit masks. */
struct task_set {
	uint64_t born, alive, stopped, unprivileged;
	uint64_t confined; /* each is alone in a pid namespace */
	bool has_sent;	   /* the socket holds one descriptor at most */
	bool has_held;
	bool awaits_exit;	     /* whoever acts next has to see a task go */
	uint8_t process[MAX_ACTORS]; /* the first actor of each actor's process */

	struct {
		uint32_t number;
		uint64_t racers, affected; /* who acts in it; who starts, stops or ends in it */
	} race;
	struct {
		bool is_open;
		uint8_t actor, signal;
	} workload; /* the one that a handler would belong to */
};

struct task_set task_set_new(void);
/* Those that are alive, `actor` included. */
uint64_t task_set_threads_of(const struct task_set *task_set, int actor);
uint64_t task_set_ended_by(const struct task_set *task_set, const struct op *op);

static inline uint64_t task_set_ready(const struct task_set *task_set)
{
	return task_set->alive & ~task_set->stopped;
}

/* Whether it starts an actor under a name that an earlier one had. */
static inline bool task_set_reuses_name(const struct task_set *task_set, const struct op *op)
{
	return op_is_birth(op) && task_set->born & BIT(op->arg[0]);
}

/* Why the operation cannot come next, or NULL. */
const char *task_set_objection(const struct task_set *task_set, const struct op *op);
void task_set_apply(struct task_set *task_set, const struct op *op);
