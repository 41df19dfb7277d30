/* What `--only` has asked for, as the generators see it. */
#pragma once

#include "program/program.h"

#define SOFTWARE_SOURCES (BIT(SOURCE_BREAKPOINT) - 1)

/* All zeroes is everything. */
struct areas {
	uint64_t topics;  /* a bit for each oracle */
	uint64_t sources; /* bits of enum source */
};

/* Reads "time,period.update,breakpoint": oracles, their prefixes, and event sources. */
bool areas_parse(struct areas *areas, const char *list, struct error *error);

/* Whether any of these oracles or prefixes, separated by commas, is wanted. */
bool areas_want(const struct areas *areas, const char *topics);
/* The sources that are both wanted and on offer. */
uint64_t areas_offered_sources(const struct areas *areas, const struct features *features);
/* The same, but never none. */
uint64_t areas_sources(const struct areas *areas, const struct features *features);
