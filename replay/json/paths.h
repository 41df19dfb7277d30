/* Lenient reading of JSON that may be damaged, or a stranger's. */
#pragma once

#include "replay/json/fields.h"

/* A path is keys with dots between them. What is absent or of another type is NULL, "" or 0. */
json_t *json_at(const json_t *object, const char *path);
const char *json_string_at(const json_t *object, const char *path);
bool json_flag_at(const json_t *object, const char *path);
bool json_says(const json_t *object, const char *path, const char *string);
size_t json_count_saying(const json_t *list, const char *path, const char *string); /* items */
uint64_t json_count(const json_t *number); /* never above MAX_COUNT */
uint64_t json_count_at(const json_t *object, const char *path);
double json_seconds_at(const json_t *object, const char *path);
struct rate json_rate_at(const json_t *object, const char *path);
uint64_t json_total(const json_t *object); /* of its values */
/* Takes the value over, and makes the objects on the way. Below a null it is dropped. */
void json_put_at(json_t *object, const char *path, json_t *value);

#define MAX_COUNT (UINT64_C(1) << 62)

static inline uint64_t count_sum(uint64_t a, uint64_t b)
{
	return MIN(a + b, MAX_COUNT);
}
