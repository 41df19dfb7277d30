/* Which programs reach a mutant of the kernel, and whether one of them kills it. */
#pragma once

#include "replay/json/paths.h"
#include "replay/reproduce/session.h"

struct mutant {
	json_t *listed;		   /* its object in mutants.json */
	uint64_t reached;	   /* times, in the survey */
	VECTOR(uint64_t) reachers; /* the programs' numbers */
};

struct mutants {
	struct mutant *items; /* all that the kernel has, in its order */
	size_t count, capacity;
	uint64_t seed, programs; /* of the survey */
	uint64_t time;		 /* for each mutant */
};

/* Runs the programs with no mutant on. False if it was interrupted, or the guest failed. */
bool mutants_survey(struct mutants *mutants, struct session *session, struct error *error);
/* What became of it, as a line of the journal. NULL for the same reasons. */
json_t *mutant_try(const struct mutants *mutants, const struct mutant *mutant,
		   struct session *session, struct error *error);
