#include "replay/json/paths.h"

#include <string.h>

#define LONGEST_CAMPAIGN 1e10 /* in seconds */

json_t *json_at(const json_t *object, const char *path)
{
	size_t size = strcspn(path, ".");
	json_t *value = json_object_getn(object, path, size);

	return path[size] ? json_at(value, path + size + 1) : value;
}

const char *json_string_at(const json_t *object, const char *path)
{
	return json_string_value(json_at(object, path)) ?: "";
}

bool json_flag_at(const json_t *object, const char *path)
{
	return json_is_true(json_at(object, path));
}

bool json_says(const json_t *object, const char *path, const char *string)
{
	return strcmp(json_string_at(object, path), string) == 0;
}

void json_put_at(json_t *object, const char *path, json_t *value)
{
	size_t size = strcspn(path, ".");

	if (path[size] && !json_object_getn(object, path, size))
		json_object_setn_new(object, path, size, json_object());
	if (path[size])
		json_put_at(json_object_getn(object, path, size), path + size + 1, value);
	else
		field_put(object, path, value);
}

size_t json_count_saying(const json_t *list, const char *path, const char *string)
{
	size_t count = 0;

	for_each_item(item, list)
		count += json_says(item, path, string);
	return count;
}

uint64_t json_count(const json_t *number)
{
	double value = json_number_value(number);

	if (value <= 0 || value >= (double)MAX_COUNT)
		return value <= 0 ? 0 : MAX_COUNT;
	return json_is_integer(number) ? (uint64_t)json_integer_value(number) : (uint64_t)value;
}

uint64_t json_count_at(const json_t *object, const char *path)
{
	return json_count(json_at(object, path));
}

double json_seconds_at(const json_t *object, const char *path)
{
	double seconds = json_number_value(json_at(object, path));

	return seconds > 0 ? MIN(seconds, LONGEST_CAMPAIGN) : 0;
}

struct rate json_rate_at(const json_t *object, const char *path)
{
	const json_t *rate = json_at(object, path);

	return (struct rate){ (unsigned)json_count_at(rate, "shown"),
			      (unsigned)json_count_at(rate, "runs") };
}

uint64_t json_total(const json_t *object)
{
	uint64_t total = 0;
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value)
		total = count_sum(total, json_count(value));
	return total;
}
