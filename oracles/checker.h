/* One pass of the model and the oracles over a run. */
#pragma once

#include "model/model.h"
#include "model/situation.h"
#include "oracles/violation.h"

struct run_to_check {
	const struct features *features;
	const struct program *program;
	const struct trace *trace; /* NULL to foresee situations only */
	uint64_t promises;	   /* the oracles that are heard; 0 for all */
};

struct violations {
	struct violation *items;
	size_t count, capacity;
};

struct pass {
	/* Set before the pass; each may be NULL. */
	const struct bug_set *imitated;
	struct tally *tally;
	struct situations *situations;
	struct claims *claims; /* collected, and not evaluated */
	int only_oracle;       /* whose claims to collect, or NONE */
	size_t limit;	       /* the operation from which on nothing is claimed, or 0 */
	struct bug_set
		*met_by; /* gets, at each operation, the bugs that the event which it opens met */
	struct violations *firsts; /* gets the first failure of each event */
	bool goes_on;		   /* after a failure */

	bool has_failed;
	struct violation violation;
	struct violation last_first; /* the last failure that is not an event's second or later */
	bool has_given_up;	     /* at a blind spot */
	size_t followed; /* up to this operation; SIZE_MAX if the model never lost track */
	struct bug_set met;
};

void pass_run(struct pass *pass, const struct run_to_check *run);

/* An oracle makes its claims through these, mostly in the words of oracles/oracle.h. */
struct checker;

/* Adds the fact's slack, and its premises and the model's. */
void claim_make(struct checker *out, struct claim *claim);
/* For two of the kernel's values: either may be out by the fact's slack, and by `skew`. */
void claim_near(struct checker *out, struct sum seen, enum relation relation, struct sum bound,
		int64_t skew, const char *complaint);
/*
 * What an operation does shows only in the values that follow it. So its oracle, from `on_any`,
 * makes as its own the claims that a set of others make about the fact. Each is evaluated once.
 */
void claim_too(struct checker *out, uint64_t others);

/* The end of a key: the channel, the event's source and target, and its last change of state. */
void fact_locate(const struct fact *fact, char *place, size_t size);
