/* The arguments of a call, as strace and syzkaller print them. */
#pragma once

#include "replay/import/builder.h"

enum dialect {
	DIALECT_STRACE,
	DIALECT_SYZKALLER,
};

enum term_kind {
	TERM_ABSENT,
	TERM_NUMBER,
	TERM_STRING,
	TERM_LIST, /* a struct, an array, or a number behind a pointer */
	TERM_ELLIPSIS,
};

struct term {
	enum term_kind kind;
	const char *key; /* of a field or of a union's option; else "" */
	int64_t number;	 /* for a syzkaller pointer, the address; resource N is FIRST_MADE_UP + N */
	bool is_resource;
	int64_t defines;       /* a resource that gets this field's value; or 0 */
	bool has_unknown_name; /* which counts as 0 */
	unsigned lowest_bit; /* where strace says in a comment that a reserved field begins; or 0 */
	const char *bytes;   /* never NULL, and followed by a NUL */
	bool is_cut;	     /* strace has left out the rest of them */
	size_t size, zeroes; /* syzkaller leaves out the zeroes at the end */
	struct term *first, *next;
};

enum {
	MAX_TERMS = 16384
};

struct terms {
	size_t count;
	struct term items[MAX_TERMS];
};

/*
 * Parses from after the opening parenthesis, and changes the text. Returns the list, or NULL if
 * it is malformed. Where the text ends early, the list holds the arguments that are there.
 */
const struct term *terms_parse(struct terms *terms, char *text, enum dialect dialect);

/* These never return NULL, but a term that is absent, whose number is 0. */
const struct term *term_at(const struct term *list, size_t index);
/* By its key, or by its position in a list that has no keys. */
const struct term *term_field(const struct term *list, const char *key, size_t index);
size_t term_count(const struct term *list);

/* constants.c: the names that strace prints for numbers. */
bool constant_named(const char *name, size_t length, int64_t *value);

/* attr.c: false if the term shows no attributes. */
bool attr_from_term(struct builder *builder, const struct term *term, enum dialect dialect,
		    struct foreign_open *open);
