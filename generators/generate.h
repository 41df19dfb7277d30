/* Makes programs. */
#pragma once

#include "program/program.h"

/* What `--only` asks for. All zeroes is everything. */
struct areas {
	uint64_t topics;  /* a bit for each oracle */
	uint64_t sources; /* bits of enum source */
};

/* Reads "time,period.update,breakpoint": oracles, their prefixes, and event sources. */
bool areas_parse(struct areas *areas, const char *list, struct error *error);

/* The same arguments give the same program. Pure, and safe in any thread. */
struct program generate(const struct features *features, const struct areas *areas, uint64_t seed,
			uint64_t number);
