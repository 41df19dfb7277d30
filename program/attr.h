/* Every field of perf_event_attr, whatever the installed header knows. */
#pragma once

#include <linux/perf_event.h>

#include "program/symbol.h"

enum {
	ATTR_USUAL_SIZE = 128,
	ATTR_NEWEST_SIZE = 136,
	ATTR_WORDS = 18, /* one more than is published, to try a struct from the future */
	ATTR_FLAGS_WORD = 5,
};

union event_attr {
	uint64_t word[ATTR_WORDS];
	struct perf_event_attr is;
};

struct attr_field {
	const char *name;
	uint16_t offset; /* in bits */
	uint8_t width;
	bool is_signed;
	bool is_recent; /* not in every header that a reproducer is built with */
	const struct symbol *bits, *choices;
	/* The other name of a union, and when to use it. */
	const char *alias;
	bool (*uses_alias)(const struct perf_event_attr *attr);
};

extern const struct attr_field attr_fields[];
extern const size_t attr_field_count;
extern const struct symbol sample_type_bits[], read_format_bits[], clock_choices[];

const struct attr_field *attr_field_named(const char *name);
const char *attr_field_name(const struct attr_field *field, const union event_attr *attr);
int64_t attr_get(const union event_attr *attr, const struct attr_field *field);
void attr_set(union event_attr *attr, const struct attr_field *field, int64_t value);
bool attr_fits(const struct attr_field *field, int64_t value);
void attr_print_value(struct text *out, const struct attr_field *field, int64_t value,
		      enum spelling how);

/* The bits of the flags word that have a published meaning. */
uint64_t attr_published_flags(void);
