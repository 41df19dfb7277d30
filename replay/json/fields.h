/* The values of our JSON files, written and read back. */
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
json_t *field_text(struct text *text);	   /* the same, and it frees the text; null for none */
json_t *field_rate(struct rate rate);
/* Frees the value, and appends it with a line end. */
void field_print(json_t *value, bool is_one_line, struct text *out);

/* Remembers the first field that is missing or wrong. Such a field reads as zero, or as empty. */
struct field_reader {
	const char *damaged;
};

void field_require(struct field_reader *reader, const char *key, bool is_right);
uint64_t field_take_number(struct field_reader *reader, const json_t *object, const char *key);
const char *field_take_string(struct field_reader *reader, const json_t *object, const char *key);
json_t *field_take_list(struct field_reader *reader, const json_t *object, const char *key);

/* A struct's member and its key. A number whose key has "seconds" is a time in nanoseconds. */
struct field {
	const char *key; /* NULL ends a table */
	size_t offset;
	enum {
		FIELD_NUMBER,
		FIELD_FLAG,
		FIELD_RATE,
		FIELD_STRING, /* for the struct's owner to free */
	} type;
};

// clang-format off
#define FIELD(key, owner, member)                                                                  \
	{ key, offsetof(struct owner, member),                                                     \
	  _Generic(((struct owner *)0)->member, uint64_t: FIELD_NUMBER, bool: FIELD_FLAG,          \
		   struct rate: FIELD_RATE, char *: FIELD_STRING) }
// clang-format on

/* Returns the object. */
json_t *fields_put(json_t *object, const struct field *table, const void *owner);
void fields_take(struct field_reader *reader, const json_t *object, const struct field *table,
		 void *owner);

#define for_each_item(item, list)                                                                  \
	for (size_t item##_index = 0; item##_index < json_array_size(list); item##_index++)        \
		for (const json_t *item = json_array_get(list, item##_index); item; (item) = NULL)

bool field_check_version(const json_t *root, const char *path, unsigned version,
			 struct error *error);
/* An object of that version, for the caller to free; NULL sets `error`. */
json_t *field_load(const char *path, unsigned version, struct error *error);
/* False, with a message about the file, if a field was wrong. */
bool field_all_right(const struct field_reader *reader, const char *path, struct error *error);
