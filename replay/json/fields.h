/* The values of a campaign's JSON files, written and read back. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"
#include "replay/reproduce/flaky.h"

/* Takes the value over. */
void field_put(json_t *object, const char *key, json_t *value);
json_t *field_number(uint64_t value); /* a string, if it does not fit a signed integer */
json_t *field_seconds(uint64_t time);
json_t *field_string(const char *foreign); /* null for NULL */
json_t *field_rate(struct rate rate);
/* Frees the value, and appends it with a line end. */
void field_print(json_t *value, bool is_one_line, struct text *out);

/* Remembers the first field that is missing or wrong. Such a field reads as zero, or as empty. */
struct field_reader {
	const char *damaged;
};

void field_require(struct field_reader *reader, const char *key, bool is_right);
uint64_t field_take_number(struct field_reader *reader, const json_t *object, const char *key);
uint64_t field_take_seconds(struct field_reader *reader, const json_t *object, const char *key);
bool field_take_flag(struct field_reader *reader, const json_t *object, const char *key);
const char *field_take_string(struct field_reader *reader, const json_t *object, const char *key);
struct rate field_take_rate(struct field_reader *reader, const json_t *object, const char *key);
json_t *field_take_list(struct field_reader *reader, const json_t *object, const char *key);

#define for_each_item(item, list)                                                                  \
	for (size_t item##_index = 0; item##_index < json_array_size(list); item##_index++)        \
		for (const json_t *item = json_array_get(list, item##_index); item; (item) = NULL)

bool field_check_version(const json_t *root, const char *path, unsigned version,
			 struct error *error);
/* An object of that version, for the caller to free; NULL sets `error`. */
json_t *field_load(const char *path, unsigned version, struct error *error);
/* False, with a message about the file, if a field was wrong. */
bool field_all_right(const struct field_reader *reader, const char *path, struct error *error);
