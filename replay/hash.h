/* FNV-1a: the same on every machine, so that a finding's name is too. */
#pragma once

#include <stdint.h>

static inline uint64_t hash_string(const char *string)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *string; string++)
		hash = (hash ^ (uint8_t)*string) * UINT64_C(0x100000001b3);
	return hash;
}
