/* Steers generation towards a crash of which only the stack trace is known. */
#pragma once

#include "generators/generate.h"

/* All zeroes is none. */
struct leads {
	uint64_t rows; /* bits of the generator's own table */
};

/* Notes what kind of operation brings the kernel into this function, if the name tells. */
void leads_add(struct leads *leads, const char *function);
/* Like generate(), but most programs are picked from several for following the leads. */
struct program generate_towards(const struct leads *leads, const struct features *features,
				const struct areas *areas, uint64_t seed, uint64_t number);
