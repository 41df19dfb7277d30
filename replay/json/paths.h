/* Lenient reading of JSON that may be damaged, or a stranger's. */
#pragma once

#include "replay/json/fields.h"

/* A path is keys with dots between them. What is absent or of another type is NULL, "" or 0. */
json_t *json_at(const json_t *object, const char *path);
const char *json_string_at(const json_t *object, const char *path);
uint64_t json_count(const json_t *number); /* never above MAX_COUNT */
uint64_t json_count_at(const json_t *object, const char *path);
double json_seconds_at(const json_t *object, const char *path);
struct rate json_rate_at(const json_t *object, const char *key);
uint64_t json_total(const json_t *object); /* of its values */

#define MAX_COUNT (UINT64_C(1) << 62)

static inline uint64_t count_sum(uint64_t a, uint64_t b)
{
	return MIN(a + b, MAX_COUNT);
}
