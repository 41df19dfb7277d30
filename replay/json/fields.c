#include "replay/json/fields.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "program/symbol.h"

#define LARGEST_FILE ((size_t)256 << 20)

void field_put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

json_t *field_number(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value)
				  : json_sprintf("%" PRIu64, value);
}

json_t *field_seconds(uint64_t time)
{
	return json_real(round((double)time / MILLISECOND) / 1000);
}

/* JSON must be UTF-8, and a guest's text need not be. */
json_t *field_string(const char *foreign)
{
	if (!foreign)
		return json_null();

	json_t *value = json_string(foreign);
	if (!value) {
		AUTO(text) plain = { 0 };

		text_add_plain(&plain, foreign);
		value = json_string(text_string(&plain));
	}
	return value ?: json_null();
}

json_t *field_text(struct text *text)
{
	json_t *value = field_string(text->data);

	text_free(text);
	return value;
}

json_t *field_rate(struct rate rate)
{
	return json_pack("{s:o, s:o}", "shown", field_number(rate.shown), "runs",
			 field_number(rate.runs));
}

static int add_to_text(const char *bytes, size_t size, void *text)
{
	text_add_bytes(text, bytes, size);
	return 0;
}

void field_print(json_t *value, bool is_one_line, struct text *out)
{
	json_dump_callback(value, add_to_text, out,
			   (is_one_line ? JSON_COMPACT : JSON_INDENT(2)) | JSON_REAL_PRECISION(12));
	text_add(out, "\n");
	json_decref(value);
}

void field_require(struct field_reader *reader, const char *key, bool is_right)
{
	if (!is_right && !reader->damaged)
		reader->damaged = key;
}

uint64_t field_take_number(struct field_reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	int64_t number = json_integer_value(value);
	bool is_right = json_is_string(value) ? number_parse(json_string_value(value), &number)
					      : json_is_integer(value) && number >= 0;

	field_require(reader, key, is_right);
	return is_right ? (uint64_t)number : 0;
}

static uint64_t take_seconds(struct field_reader *reader, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	double seconds = json_number_value(value);
	bool is_right = json_is_number(value) && seconds >= 0 && seconds < INT32_MAX;

	field_require(reader, key, is_right);
	return is_right ? (uint64_t)round(seconds * 1000) * MILLISECOND : 0;
}

const char *field_take_string(struct field_reader *reader, const json_t *object, const char *key)
{
	const char *string = json_string_value(json_object_get(object, key));

	field_require(reader, key, string);
	return string ?: "";
}

json_t *field_take_list(struct field_reader *reader, const json_t *object, const char *key)
{
	json_t *list = json_object_get(object, key);

	field_require(reader, key, json_is_array(list));
	return list;
}

json_t *fields_put(json_t *object, const struct field *table, const void *owner)
{
	for (const struct field *field = table; field->key; field++) {
		const void *member = (const char *)owner + field->offset;
		json_t *value;

		if (field->type == FIELD_FLAG)
			value = json_boolean(*(const bool *)member);
		else if (field->type == FIELD_RATE)
			value = field_rate(*(const struct rate *)member);
		else if (field->type == FIELD_STRING)
			value = field_string(*(char *const *)member);
		else if (strstr(field->key, "seconds"))
			value = field_seconds(*(const uint64_t *)member);
		else
			value = field_number(*(const uint64_t *)member);
		field_put(object, field->key, value);
	}
	return object;
}

void fields_take(struct field_reader *reader, const json_t *object, const struct field *table,
		 void *owner)
{
	for (const struct field *field = table; field->key; field++) {
		const json_t *value = json_object_get(object, field->key);
		void *member = (char *)owner + field->offset;

		if (field->type == FIELD_FLAG) {
			field_require(reader, field->key, json_is_boolean(value));
			*(bool *)member = json_is_true(value);
		} else if (field->type == FIELD_RATE) {
			*(struct rate *)member =
				(struct rate){ (unsigned)field_take_number(reader, value, "shown"),
					       (unsigned)field_take_number(reader, value, "runs") };
		} else if (field->type == FIELD_STRING) {
			*(char **)member =
				format("%s", field_take_string(reader, object, field->key));
		} else if (strstr(field->key, "seconds")) {
			*(uint64_t *)member = take_seconds(reader, object, field->key);
		} else {
			*(uint64_t *)member = field_take_number(reader, object, field->key);
		}
	}
}

bool field_check_version(const json_t *root, const char *path, unsigned version,
			 struct error *error)
{
	struct field_reader reader = { 0 };
	uint64_t found = field_take_number(&reader, root, "version");

	if (found > version)
		return bad_input(error,
				 "%s is of version %" PRIu64 ", and this perfidy reads version %u: "
				 "use a newer one",
				 path, found, version);
	field_require(&reader, "version", found);
	return field_all_right(&reader, path, error);
}

json_t *field_load(const char *path, unsigned version, struct error *error)
{
	struct text text = { 0 };
	json_error_t cause;
	json_t *root = NULL;

	if (file_read(path, LARGEST_FILE, &text, error) &&
	    !(root = json_loadb(text_string(&text), text.length, 0, &cause)))
		error_set(error, STATUS_BAD_INPUT, "%s:%d: damaged: %s", path, cause.line,
			  cause.text);
	text_free(&text);
	if (root && field_check_version(root, path, version, error))
		return root;
	json_decref(root);
	return NULL;
}

bool field_all_right(const struct field_reader *reader, const char *path, struct error *error)
{
	return !reader->damaged ||
	       bad_input(error, "%s: damaged: \"%s\" is missing or wrong", path, reader->damaged);
}
