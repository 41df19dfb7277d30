/* The orders in which the operations of a short race may have taken effect. */
#pragma once

#include "program/claim.h"

enum {
	MAX_ORDERED_OPS = 4
};

struct order {
	struct turn race;
	size_t count; /* of its operations, less workloads, and those that only delay */
	/* The operation that was written at `source[n]` takes effect as if it stood at `place[n]`.
	 */
	uint32_t place[MAX_ORDERED_OPS], source[MAX_ORDERED_OPS];
	uint32_t before, after; /* the operations around the race; `after` is 0 if there is none */
};

bool race_is_tame(const struct program *program, struct turn race);
/* As it is written. False if the race is tame or too long, or has a call that is not atomic. */
bool order_of_race(const struct program *program, struct turn race, struct order *order);
/* Likewise, of the program's first race that is not tame. */
bool order_first(const struct program *program, struct order *order);
/* Each actor's operations keep theirs. False after the last. */
bool order_next(const struct program *program, struct order *order);

/* Whether the clock shows that it was not this order. `doubt` then gets what would allow it. */
bool order_is_ruled_out(const struct order *order, const struct trace *trace,
			struct comparison *doubt);

/* Rearranges the race in copies of a run. Each of its operations lasts for all of it there. */
void order_apply(const struct order *order, const struct program *program,
		 const struct trace *trace, struct op *ops, struct result *results);
/* From what is said of those copies to the run itself. */
uint32_t order_source_of(const struct order *order, uint32_t place);
void order_restore_claim(const struct order *order, struct claim *claim);
