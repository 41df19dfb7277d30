/* The types of record that a ring may hold, and their fields. */
#pragma once

#include "program/attr.h"

enum {
	OTHER_RECORDS = 0 /* in place of a type that the model does not count */
};

enum record_trait {
	IS_SIDE_BAND = 1 << 0,	/* one is due for each act of its kind */
	IS_ABOUT_TASK = 1 << 1, /* an event on a CPU may get those of strangers at any time */
	IS_FIXED = 1 << 2,	/* it has the fields listed and no more, so its size is checked */
};

struct record_field {
	const char *name;
	int offset, size; /* in bytes, from the start of the header */
};

struct record_spec {
	unsigned type;
	const char *name;
	unsigned traits;
	struct record_field
		fields[6];	   /* as far as they are looked at; sample_id follows them all */
	union event_attr asked_by; /* any one of these flags */
};

extern const struct record_spec record_specs[];

#define for_each_record_spec(spec)                                                                 \
	for (const struct record_spec *spec = record_specs; (spec)->name; (spec)++)

const struct record_spec *record_spec(unsigned type); /* that of OTHER_RECORDS, if it has none */
const char *record_type_name(unsigned type);	      /* then NULL */
const struct record_field *record_field_named(unsigned type, const char *name);
/* In bytes; 0 if it varies or is not known. A group's read has so many `members`. */
size_t record_size(unsigned type, const struct perf_attr *attr, int members);
