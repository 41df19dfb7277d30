/* Makes programs out of others. */
#pragma once

#include "base/random.h"
#include "generators/generate.h"
#include "program/coverage.h"

enum mutation {
	MUTATION_INSERT,
	MUTATION_DELETE,
	MUTATION_SPLICE,
	MUTATION_FIELD,
	MUTATION_OPERAND, /* a field gets the value that the kernel compared it with */
	MUTATION_ACTOR,	  /* an operation goes to another actor */
	MUTATION_RACE,	  /* operations that were in lockstep race */
	MUTATION_SHIFT,	  /* an operation comes earlier or later, or once more */
	MUTATIONS,
};

struct parents {
	const struct program *parent;
	const struct program *donor;	 /* of what is spliced in; may be NULL */
	const struct coverage *compared; /* in a run of the parent; may be NULL */
};

/* Each result keeps the rules that generated programs keep. Pure, and safe in any thread. */
struct program mutate(const struct features *features, const struct areas *areas,
		      const struct parents *parents, struct random *random);
/* Just one mutation, of that kind. */
struct program mutate_by(enum mutation mutation, const struct features *features,
			 const struct areas *areas, const struct parents *parents,
			 struct random *random);

/* Drops the comparisons that none of the program's fields can have had a part in. */
void keep_own_comparisons(struct coverage *coverage, const struct program *program);
