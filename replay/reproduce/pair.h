/* Runs one program on both kernels of a reproduction. */
#pragma once

#include "replay/reproduce/compare.h"
#include "replay/reproduce/reproduction.h"

enum side {
	SIDE_FIRST,
	SIDE_OTHER,
	SIDES,
};

struct pair {
	struct run runs[SIDES];
	/* Unless both were traced, the runs agree. One that was not has an empty verdict. */
	struct contrast contrast;
	struct verdict verdicts[SIDES];
};

static inline struct session *reproduction_side(const struct reproduction *repro, enum side side)
{
	return side == SIDE_FIRST ? repro->session : repro->other;
}

static inline void reproduction_turn(struct reproduction *repro)
{
	struct session *first = repro->session;

	repro->session = repro->other;
	repro->other = first;
	repro->is_turned = !repro->is_turned;
}

/* The two guests work at the same time. A run that failed sets the reproduction's error. */
struct pair pair_run(struct reproduction *repro, const struct program *program);
void pair_free(struct pair *pair);
/* Whether that side has a new failure at the same operation, with the same complaint. */
bool pair_side_shares(const struct pair *pair, enum side side, const struct violation *violation);
/* Both of runs that differ. The second is from the first side's point of view. */
enum blame pair_blame(const struct pair *pair);
struct failure failure_of_pair(const struct reproduction *repro, const struct program *program,
			       const struct pair *pair);

/* How many of up to `runs` runs show the very same difference. It stops at one that does not. */
struct rate pair_repeat(struct reproduction *repro, const struct failure *failure, unsigned runs);
