/* Claims: statements about a run, which can be evaluated on a trace or printed as C. */
#pragma once

#include "program/record.h"
#include "program/trace.h"

enum value_kind {
	VALUE_ABSENT,
	VALUE_RESULT,
	VALUE_BEGIN,
	VALUE_END,
	VALUE_PROGRESS,
	VALUE_RETURNED,
	VALUE_WORD, /* of what the operation yielded */
	VALUE_TID,  /* of the actor `op` */
	/* The rest are of the records that a drain yielded. */
	VALUE_BYTES,
	VALUE_UNFRAMED,
	VALUE_RECORDS,
	VALUE_LOST,
	VALUE_MISORDERED,
	VALUE_COOKIES, /* these two take the offset of the samples' callchains */
	VALUE_UNANSWERED,
	VALUE_REPEATED,
	VALUE_FIELD,
};

/* A value's names: for people, and in a reproducer, where %s is its operation or its records. */
struct value_spec {
	const char *name, *variable, *in_c;
};

extern const struct value_spec value_specs[VALUE_FIELD];

/* A number that a run produces, named by the operation that produces it. */
struct value {
	uint8_t kind;
	uint8_t size;  /* of a field, in bytes; 0 for a record's privilege mode */
	uint16_t type; /* of the record */
	uint32_t op;
	uint32_t nth;	/* which word, or which record of its type */
	int32_t offset; /* of a field in its record; if negative, from the end */
	const char *name;
};

enum {
	MAX_TERMS = 12,
	MAX_PREMISES = 24,
	MAX_ALTERNATIVES = 4,
};

struct sum {
	int64_t constant;
	size_t count; /* above MAX_TERMS, the sum is too long to be claimed */
	struct term {
		int64_t factor;
		struct value value;
	} terms[MAX_TERMS];
};

enum relation {
	IS_EQUAL,
	IS_UNEQUAL,
	IS_AT_MOST,
	IS_AT_LEAST,
};

/* Both sides are read as signed. */
struct comparison {
	struct sum seen, bound;
	enum relation relation;
	bool allows_drift; /* the two sides come from different clocks */
};

struct premise {
	struct value value;
	enum relation relation;
	int64_t bound;
};

struct premises {
	size_t count; /* above MAX_PREMISES, nothing can be claimed */
	struct premise items[MAX_PREMISES];
};

/* Given its premises, and that each call went as it did, one of the alternatives holds. */
struct claim {
	const char *oracle;
	const char *complaint; /* what is wrong if none does */
	uint32_t op;	       /* the operation that shows it */
	struct premises premises;
	size_t count;
	struct comparison alternatives[MAX_ALTERNATIVES];
};

struct claims {
	struct claim *items;
	size_t count, capacity;
	size_t dropped; /* earlier ones, for which there was no room */
};

enum truth {
	CLAIM_HOLDS,
	CLAIM_FAILS,
	CLAIM_CANNOT_TELL,
};

static inline struct value value_of(enum value_kind kind, size_t op)
{
	return (struct value){ .kind = (uint8_t)kind, .op = (uint32_t)op };
}

static inline struct value word_of(size_t op, size_t nth, const char *name)
{
	return (struct value){
		.kind = VALUE_WORD, .op = (uint32_t)op, .nth = (uint32_t)nth, .name = name
	};
}

static inline struct value records_of(size_t op, unsigned type)
{
	return (struct value){ .kind = VALUE_RECORDS, .op = (uint32_t)op, .type = (uint16_t)type };
}

static inline bool value_exists(struct value value)
{
	return value.kind != VALUE_ABSENT;
}

bool value_evaluate(struct value value, const struct trace *trace, int64_t *number);

struct sum constant(int64_t number);
struct sum just(struct value value);
void sum_add(struct sum *sum, int64_t factor, struct value value); /* absent counts as 0 */
bool sum_same(const struct sum *a, const struct sum *b);
bool sum_evaluate(const struct sum *sum, const struct trace *trace, int64_t *number);

void premises_add(struct premises *premises, struct value value, enum relation relation,
		  int64_t bound);
void premises_merge(struct premises *premises, const struct premises *more);
bool premises_hold(const struct premises *premises, const struct trace *trace);

/* A claim is too large to be zeroed, or filled by assignment, millions of times. */
void claim_begin(struct claim *claim, const char *complaint);
struct comparison *claim_allow(struct claim *claim, const struct sum *seen, enum relation relation,
			       const struct sum *bound); /* adds an alternative */
/* Likewise, unless it has that one. False if there is no room. */
bool claim_allow_once(struct claim *claim, const struct comparison *comparison);

bool comparison_same(const struct comparison *a, const struct comparison *b);
bool claim_is_complete(const struct claim *claim); /* no term or premise was too many to hold */
enum truth claim_evaluate(const struct claim *claim, const struct trace *trace);

/* Every value that a claim names. */
struct values {
	struct value items[MAX_PREMISES + 2 * MAX_ALTERNATIVES * MAX_TERMS];
	size_t count;
};

struct values values_of(const struct claim *claim);
bool claim_is_about(const struct claim *claim, enum value_kind kind); /* of its own operation */
/* The first comparison that has the operation's result in it, or NULL. */
const struct comparison *comparison_of_result(const struct claim *claim, size_t op);

/* Appends a value's name. A reproducer has other names than people get. */
typedef void value_namer(const void *context, struct value value, struct text *out);
const char *relation_sign(enum relation relation, bool negated);
void sum_print(const struct sum *sum, value_namer *namer, const void *context, struct text *out);
/* The bound, with its allowance for drift; a result's constant is printed as an errno. */
void bound_print(const struct comparison *comparison, value_namer *namer, const void *context,
		 struct text *out);
/* What was expected and what was seen, as lines that begin with `indent`. */
void claim_explain(const struct claim *claim, const struct trace *trace, const char *indent,
		   struct text *out);
void claim_explain_with(const struct claim *claim, const struct trace *trace, const char *indent,
			value_namer *namer, const void *context, struct text *out);
