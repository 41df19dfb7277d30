/* Who can act: the rules that a program must keep so that it can be run to its end. */
#pragma once

#include "program/op.h"

/* Sets of actors are bit masks. */
struct cast {
	uint64_t born, alive, stopped, unprivileged;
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

struct cast cast_new(void);
uint64_t cast_threads_of(const struct cast *cast, int actor); /* alive, `actor` included */
uint64_t cast_ended_by(const struct cast *cast, const struct op *op);

static inline uint64_t cast_ready(const struct cast *cast)
{
	return cast->alive & ~cast->stopped;
}

/* Whether it starts an actor under a name that an earlier one had. */
static inline bool cast_reuses_name(const struct cast *cast, const struct op *op)
{
	return op_is_birth(op) && cast->born & BIT(op->arg[0]);
}

/* Why the operation cannot come next, or NULL. */
const char *cast_objection(const struct cast *cast, const struct op *op);
void cast_step(struct cast *cast, const struct op *op);
