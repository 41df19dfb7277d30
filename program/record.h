/* The types of record that a ring may hold, and their fields. */
#pragma once

#include "program/attr.h"

enum {
	SAMPLE_FIELDS = 9
};

enum record_trait {
	IS_SIDE_BAND = 1 << 0,	  /* one is due for each act of its kind */
	IS_ABOUT_TASK = 1 << 1,	  /* an event on a CPU may get those of strangers at any time */
	IS_ABOUT_KERNEL = 1 << 2, /* any call may cause one */
	IS_FIXED = 1 << 3,	  /* it has the fields listed and no more, so its size is checked */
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
		fields[14];	   /* as far as they are looked at; sample_id follows them all */
	union event_attr asked_by; /* any one of these flags */
};

struct sample_field {
	uint64_t bit;	      /* of sample_type */
	const char *names[2]; /* of its word, or of that word's halves */
};

/* The parts of a sample after PERF_SAMPLE_READ, as far as their places can be told. */
struct sample_layout {
	struct sample_part {
		uint64_t bit;	  /* of sample_type */
		int offset, size; /* of its first field */
		int length; /* that field's value, if later parts' places go by it; else NONE */
	} items[14];
	size_t count;
	int end; /* 0 if that cannot be told */
};

extern const struct record_spec record_specs[];
extern const struct sample_field sample_fields[SAMPLE_FIELDS];

#define for_each_record_spec(spec)                                                                 \
	for (const struct record_spec *spec = record_specs; (spec)->name; (spec)++)

const struct record_spec *record_spec(unsigned type); /* an empty one, if it has none */
const char *record_type_name(unsigned type);	      /* then NULL */
const char *record_label(unsigned type);	      /* in a claim: SAMPLE, or TYPE99 */
const struct record_field *record_field_named(unsigned type, const char *name);
/* Of a PERF_SAMPLE_* field up to READ, in bytes; negative if from the end; 0 if it is not there. */
int record_offset(unsigned type, const struct perf_attr *attr, uint64_t field);

/* In bytes; 0 if it varies or is not known. A group's read has so many `members`. */
size_t record_size(unsigned type, const struct perf_attr *attr, int members);
size_t sample_size(const struct perf_attr *attr, int members);
size_t sample_head_size(const struct perf_attr *attr, int members); /* up to the end of READ */
/* `seen` may be NULL, and then the first part that varies is the last. */
struct sample_layout sample_layout(const struct perf_attr *attr, int members,
				   const struct perf_event_header *seen);
size_t sample_id_size(const struct perf_attr *attr);
size_t largest_record_size(const struct perf_attr *attr);
