/* The short list with which `fuzz`, `regress` and `diff` end. */
#pragma once

#include "replay/reproduce/failure.h"

enum heading {
	HEADING_NEW,
	HEADING_BACK,
	HEADING_FIXED,
	HEADING_ALREADY_THERE,
	HEADING_NOT_CHECKED,
	HEADINGS,
};

extern const char *const heading_words[HEADINGS];

/* All zeroes is an empty one. */
struct closing {
	struct closing_item {
		enum heading heading;
		char *name, *detail;
	} * items;
	size_t count, capacity;
};

/* A name counts once under its heading. Those with no detail, which is NULL, share a line. */
void closing_add(struct closing *closing, enum heading heading, const char *name,
		 const char *detail);
/* A known bug goes by its name. Where it would be new it is back, and `profile` says why. */
void closing_add_symptom(struct closing *closing, enum heading heading,
			 const struct symptom *symptom, const struct features *profile);
/* What the witnesses showed, and what the kernel does not offer. It comes after the failures. */
void closing_add_profile(struct closing *closing, const struct features *profile);
void closing_merge(struct closing *closing, const struct closing *more);
/* False for an item that another makes void. */
bool closing_lists(const struct closing *closing, const struct closing_item *item);
/* In printable ASCII. */
void closing_print(const struct closing *closing, struct text *out);
void closing_free(struct closing *closing);
