/* FNV-1a: the same on every machine, so that a finding's name is too. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ (uint8_t)bytes[i]) * UINT64_C(0x100000001b3);
	return hash;
}

static inline uint64_t hash_string(const char *string)
{
	return hash_bytes(string, strlen(string));
}
